// A new tab makes its first request before the debugger can reach it, so the hub could not judge that request. For as
// long as Orvima's input lets a page open a tab, a rule blocks it, and it is made again once the hub is watching.

// A page may open a tab for 5 s after a click or a key.
const ACTIVATION_MS = 6000;
const RULE = 1;

/** The tabs that have had input lately, each with the timer that ends that. @type {Map<number, number>} */
const active = new Map();
/** @typedef {{free: boolean, blocked: boolean, retried: boolean, watched: boolean, starts: number}} Newcomer */
/** The tabs made while the rule stood, until their first page has come or failed. @type {Map<number, Newcomer>} */
const newcomers = new Map();
/** Whether the rule names the sites that the active tabs now show. */
let current = false;
/** @type {Promise<unknown>} */
let written = Promise.resolve();

/** Settles once the rule is as it should be. */
export const fenceReady = () => written;
/** Its address is not yet that of a page. @param {number} tabId */
export const isArriving = (tabId) => newcomers.has(tabId);
/** @param {number} tabId */
const isFenced = (tabId) => newcomers.get(tabId)?.free === false;

async function rules() {
  const frames = await Promise.all([...active.keys()].map((tabId) => chrome.webNavigation.getAllFrames({ tabId })));
  const hosts = new Set(
    frames.flat().map((frame) => (frame?.url.startsWith("http") ? new URL(frame.url).hostname : "")),
  );
  hosts.delete("");
  if (!hosts.size) return [];
  const tabs = (await chrome.tabs.query({})).map(({ id }) => Number(id)).filter((id) => !isFenced(id));
  const condition = { resourceTypes: ["main_frame"], initiatorDomains: [...hosts], excludedTabIds: [-1, ...tabs] };
  return [{ id: RULE, action: { type: "block" }, condition }];
}

export function redraw() {
  const write = async () => {
    const addRules = /** @type {any} */ (await rules());
    await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: [RULE], addRules });
  };
  return (written = written.then(write).catch(console.error));
}

/** @param {number} tabId */
export function beforeInput(tabId) {
  const drawn = current && active.has(tabId);
  clearTimeout(active.get(tabId));
  active.set(
    tabId,
    setTimeout(() => active.delete(tabId) && redraw(), ACTIVATION_MS),
  );
  current = true;
  if (!drawn) redraw();
}

export function framesChanged() {
  current = false;
}

/** The browser can answer a reload and start none, while the error page's process is still coming up.
 * @param {number} tabId @param {Newcomer} tab */
async function reload(tabId, tab) {
  await redraw();
  if (!tab.watched) return chrome.tabs.reload(tabId);
  const before = tab.starts;
  for (let tries = 0; tries < 4 && tab.starts === before; tries++) {
    // The debugger's way does not stop to ask about sending a form again.
    await chrome.debugger.sendCommand({ tabId }, "Page.reload").catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, 1000));
    await chrome.tabs.get(tabId); // Its answer comes after word of any load that has started.
  }
}

/** @param {number} tabId */
function retry(tabId) {
  const tab = newcomers.get(tabId);
  if (!tab?.free || !tab.blocked || tab.retried) return;
  tab.retried = true;
  reload(tabId, tab).catch(() => {}); // It may have closed.
}

/** Let a new tab load. @param {number} tabId @param {boolean} watched whether the hub now sees its requests */
export function letThrough(tabId, watched) {
  const tab = newcomers.get(tabId);
  if (!tab || tab.free) return;
  Object.assign(tab, { free: true, watched });
  redraw();
  retry(tabId);
}

/** The tabs that pages in Orvima's hands have opened, which wait for the hub. @type {Set<number>} */
const claimed = new Set();
/** @param {number} tabId */
export const keepFenced = (tabId) => claimed.add(tabId);

/** @param {number} tabId */
function forgetNewcomer(tabId) {
  newcomers.delete(tabId);
  claimed.delete(tabId);
  redraw();
}

chrome.tabs.onCreated.addListener(({ id = -1 }) => {
  if (active.size) newcomers.set(id, { free: false, blocked: false, retried: false, watched: false, starts: 0 });
});
chrome.tabs.onRemoved.addListener((tabId) => {
  newcomers.delete(tabId);
  claimed.delete(tabId);
});
chrome.webNavigation.onBeforeNavigate.addListener(({ tabId, frameId }) => {
  const tab = newcomers.get(tabId);
  if (tab && !frameId) tab.starts++;
});
chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, url }) => {
  if (!frameId && url !== "about:blank" && newcomers.has(tabId)) forgetNewcomer(tabId);
});
chrome.webNavigation.onErrorOccurred.addListener(({ tabId, frameId, error }) => {
  const tab = frameId ? undefined : newcomers.get(tabId);
  if (tab && !tab.retried && error === "net::ERR_BLOCKED_BY_CLIENT") {
    tab.blocked = true;
    // Word of who opened it has come by now. With none, it is the user's.
    if (!claimed.has(tabId)) letThrough(tabId, false);
    retry(tabId);
  } else if (tab?.free || (tab && !claimed.has(tabId))) forgetNewcomer(tabId);
});
