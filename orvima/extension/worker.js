// The service worker: it keeps the link to the hub, and does what the popup asks.
import { keepLinked, status } from "./link.js";
import { detach, recallPaused } from "./paused.js";
import { STOPPED, handleCommand, release, user } from "./protocol.js";
import { releaseEarlierWorkers } from "./shared_workers.js";
import { admit, forget, known, pagesByTab, recall, sessions } from "./tabs.js";

const UNSHARED = "The user has stopped sharing this tab.";

function showBadge() {
  chrome.action.setBadgeText({ text: user.stopped ? "off" : status === "connected" ? "on" : "" });
  chrome.action.setBadgeBackgroundColor({ color: user.stopped ? "#b42318" : "#6941c6" });
}

/** @param {string} [reason] */
const releaseAll = (reason) => Promise.all([...sessions.keys()].map((tabId) => release(tabId, reason)));

async function start() {
  user.stopped = Boolean((await chrome.storage.local.get("stopped")).stopped);
  await recallPaused();
  await recall();
  // An earlier worker's debugger attachments outlive it, and would leave the tabs' requests paused.
  await Promise.all([...known.keys()].map(detach));
  await releaseEarlierWorkers();
  keepLinked({ command: handleCommand, changed: showBadge, lost: async () => void (await releaseAll()) });
}
const started = start();

/** @param {boolean} stopped */
function setStopped(stopped) {
  user.stopped = stopped;
  showBadge();
  return chrome.storage.local.set({ stopped });
}

/** @type {Record<string, (tabId: number) => Promise<unknown>>} */
const popupActions = {
  look: async () => {},
  share: async (tabId) => known.has(tabId) || admit(tabId, "shared", { shared: true }),
  async unshare(tabId) {
    await release(tabId, UNSHARED);
    forget(tabId);
  },
  async stop() {
    await Promise.all([setStopped(true), releaseAll(STOPPED)]);
    for (const { tabId, kind } of known.values()) if (kind !== "own") forget(tabId);
  },
  resume: () => setStopped(false),
};

/** @param {{action: string, tabId: number}} message */
async function handlePopupMessage({ action, tabId }) {
  await started;
  await popupActions[action](tabId).catch(() => {}); // The tab may have closed; the state below shows that.
  const [front] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
  const page = (await pagesByTab()).get(front?.id);
  const tabs = [...known.values()].filter(({ kind }) => kind !== "offered");
  return {
    status: user.stopped ? /** @type {const} */ ("stopped") : status,
    front: page?.url.startsWith("http") ? { tabId: Number(page.tabId), title: page.title } : null,
    tabs: tabs.map(({ tabId, kind, info }) => ({ tabId, kind, title: info.title, attached: sessions.has(tabId) })),
  };
}
/** @typedef {Awaited<ReturnType<typeof handlePopupMessage>>} State */

chrome.runtime.onMessage.addListener((message, _, respond) => {
  handlePopupMessage(message).then(respond);
  return true;
});

// These events wake the worker if it was suspended despite the keep-alive.
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
chrome.alarms.create("wake", { periodInMinutes: 0.1 });
