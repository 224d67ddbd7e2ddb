// Tells the hub where the downloads of attached tabs were saved. Other downloads are not reported; none is redirected.
import { emit } from "./link.js";

const MATCH_MS = 30_000;

/** The downloads that attached tabs asked for, and those that the browser began. Either event may come first.
 * @type {Set<{url: string, frameId: string, name: string}>} */
const asked = new Set();
/** @type {Set<chrome.downloads.DownloadItem>} */
const begun = new Set();
/** @type {Set<number>} */
const reported = new Set();

/** @template T @param {Set<T>} set @param {T} item @param {number} ms */
function note(set, item, ms) {
  set.add(item);
  setTimeout(() => set.delete(item), ms);
  for (const request of asked) {
    const same = (/** @type {string} */ url) => url.slice(0, 500) === request.url.slice(0, 500);
    const item = [...begun].find(({ url, finalUrl }) => same(url) || same(finalUrl));
    if (!item) continue;
    for (const other of asked) if (other.url === request.url) asked.delete(other);
    begun.delete(item);
    reported.add(item.id);
    emit("Browser.downloadWillBegin", {
      guid: String(item.id),
      frameId: request.frameId,
      suggestedFilename: request.name,
    });
    reportEnd(item.id);
  }
}

/** @param {number} id */
async function reportEnd(id) {
  const [item] = await chrome.downloads.search({ id });
  if (item?.state === "in_progress" || !reported.delete(id)) return;
  const state = item?.state === "complete" ? "completed" : "canceled";
  emit("Browser.downloadProgress", { guid: String(id), state, filePath: item?.filename });
}

/** A tab that is opened only to fetch a file is gone before it can be attached, so its opener stands for it.
 * @param {string} url @param {string} frameId @param {string} name */
export const expectDownload = (url, frameId, name = "") => note(asked, { url, frameId, name }, MATCH_MS);

chrome.downloads.onCreated.addListener((item) => note(begun, item, 1000));
chrome.downloads.onChanged.addListener(({ id, state }) => void (state && reported.has(id) && reportEnd(id)));
