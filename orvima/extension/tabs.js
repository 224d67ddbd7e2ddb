// The tabs that the hub may know of: Orvima's own, those that the user has shared, and what those have just opened.
import { emit } from "./link.js";
import { detach } from "./paused.js";

const OFFER_MS = 5000;

/** @typedef {{targetId: string, type: "page", url: string, title: string, shared?: boolean, openerId?: string, canAccessOpener?: boolean}} Info */
/** An offered tab becomes Orvima's own if the hub says that it opened it. `displaced` was in front until then.
 * @typedef {{tabId: number, kind: "own" | "shared" | "offered", info: Info, groupId?: number, displaced?: number}} Known */
/** @type {Map<number, Known>} */
export const known = new Map();
/** For each window, the tab in front and the one that was before it. @type {Map<number, number[]>} */
const fronts = new Map();
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/** Runs tab changes one at a time, or two would each create a group.
 * @template R @param {() => Promise<R>} change */
export function enqueue(change) {
  const done = queue.then(change);
  queue = done.catch(() => {});
  return done;
}

/** Session storage outlives the worker but not the browser, whose tab ids mean nothing after a restart. */
const remember = () =>
  chrome.storage.session.set({ tabs: [...known.values()].filter((tab) => tab.kind !== "offered") });

export async function recall() {
  const { tabs = [] } = await chrome.storage.session.get("tabs");
  for (const tab of /** @type {Known[]} */ (tabs)) known.set(tab.tabId, tab);
  for (const { windowId, id } of await chrome.tabs.query({ active: true })) fronts.set(windowId, [Number(id)]);
  await refresh();
}

/** The debugger's list gives addresses and titles with no further permission, and wakes no tab. */
export async function pagesByTab() {
  const targets = await chrome.debugger.getTargets();
  return new Map(targets.filter(({ type }) => type === "page").map((target) => [target.tabId, target]));
}

export async function refresh() {
  const pages = await pagesByTab();
  for (const { tabId, info } of known.values()) {
    const { id, url = "", title = "" } = pages.get(tabId) ?? {};
    if (id !== info.targetId) forget(tabId);
    else if (url !== info.url || title !== info.title) {
      emit("Target.targetInfoChanged", { targetInfo: Object.assign(info, { url, title }) });
    }
  }
}

/** @param {number} tabId @param {Known["kind"]} kind @param {Partial<Info>} more */
export async function admit(tabId, kind, more = {}) {
  const page = (await pagesByTab()).get(tabId);
  if (!page) throw new Error("the tab has gone");
  /** @type {Known} */
  const tab = { tabId, kind, info: { targetId: page.id, type: "page", url: page.url, title: page.title, ...more } };
  known.set(tabId, tab);
  remember();
  emit("Target.targetCreated", { targetInfo: tab.info });
  return tab;
}

/** @param {number} tabId */
export function forget(tabId) {
  const tab = known.get(tabId);
  if (!tab) return;
  known.delete(tabId);
  remember();
  detach(tabId);
  emit("Target.targetDestroyed", { targetId: tab.info.targetId });
  emit("Target.detachedFromTarget", { sessionId: sessionOf(tabId) });
  sessions.delete(tabId);
}

/** The CDP session id of each attached tab. @type {Map<number, string>} */
export const sessions = new Map();
/** @param {number} tabId */
export const sessionOf = (tabId) => sessions.get(tabId) ?? "";

/** @param {string} targetId */
export function byTarget(targetId) {
  const tab = [...known.values()].find(({ info }) => info.targetId === targetId);
  if (!tab) throw new Error("that tab is closed, or is not shared");
  return tab;
}

/** @param {number} [windowId] */
async function ownGroup(windowId) {
  const groups = await chrome.tabGroups.query({ windowId });
  return groups.find(({ id }) => [...known.values()].some(({ groupId }) => groupId === id));
}

/** @param {Known} tab @param {number} windowId */
async function joinGroup(tab, windowId) {
  const group = await ownGroup(windowId);
  const where = group ? { groupId: group.id } : { createProperties: { windowId } };
  tab.groupId = await chrome.tabs.group({ tabIds: tab.tabId, ...where });
  if (!group) await chrome.tabGroups.update(tab.groupId, { title: "Orvima", color: "purple" });
  remember();
}

export async function create() {
  const latest = await chrome.windows.getLastFocused({ windowTypes: ["normal"] }).catch(() => undefined);
  const windowId = (await ownGroup())?.windowId ?? latest?.id;
  const url = "about:blank";
  const made =
    windowId === undefined
      ? (await chrome.windows.create({ url, focused: false }))?.tabs?.[0]
      : await chrome.tabs.create({ url, windowId, active: false });
  const tab = await admit(Number(made?.id), "own", { url });
  await joinGroup(tab, Number(made?.windowId)).catch(() => {}); // The user may be dragging a tab.
  return tab;
}

/** @param {number} openerTab @param {number} tabId @param {string} url */
export async function offer(openerTab, tabId, url) {
  const opener = known.get(openerTab);
  if (!opener || known.has(tabId)) return;
  const { active, windowId } = await chrome.tabs.get(tabId);
  const tab = await admit(tabId, "offered", { openerId: opener.info.targetId, url: url === "about:blank" ? url : "" });
  if (active) tab.displaced = fronts.get(windowId)?.find((id) => id !== tabId);
  setTimeout(() => tab.kind === "offered" && forget(tabId), OFFER_MS);
}

/** @param {Known} tab */
export async function claim(tab) {
  tab.kind = "own";
  if (tab.displaced) await chrome.tabs.update(tab.displaced, { active: true }).catch(() => {});
  remember();
  await joinGroup(tab, (await chrome.tabs.get(tab.tabId)).windowId); // Refused in a pop-up window.
}

chrome.tabs.onActivated.addListener(({ windowId, tabId }) => {
  fronts.set(windowId, [tabId, ...(fronts.get(windowId) ?? []).slice(0, 1)]);
});
chrome.tabs.onRemoved.addListener(forget);
chrome.tabs.onReplaced.addListener((_, removed) => forget(removed));
chrome.tabs.onUpdated.addListener((tabId, { groupId }) => {
  if (!known.has(tabId)) return;
  if (groupId === undefined) return void refresh();
  // A tab that the user drags out of the group is theirs.
  enqueue(async () => {
    const [tab, now] = [known.get(tabId), await chrome.tabs.get(tabId)];
    if (tab?.groupId !== undefined && tab.groupId !== now.groupId) forget(tabId);
  });
});
