// Makes chrome.debugger, which reaches one tab at a time, answer the hub as a whole browser does.
import { expectDownload } from "./downloads.js";
import { emit } from "./link.js";
import { detach, notePaused, noteSettled } from "./paused.js";
import { byTarget, claim, create, forget, enqueue, known, offer, refresh, sessionOf, sessions } from "./tabs.js";
import { attachWorker, releaseWorker, sharedWorkers, workers } from "./shared_workers.js";

export const STOPPED = "The user has stopped Orvima from the extension's popup. Only they can resume it there.";
const AGAIN = "The next call attaches again; take a snapshot, as refs are stale.";
const DISMISSED = `The user dismissed the browser's debugging bar, which let go of the tab. ${AGAIN}`;
const FORBIDDEN =
  "The browser keeps extensions out of this page: it is one of the browser's own, or holds a frame of another " +
  "extension, such as a password manager. Use browse_open_tab, or --attach auto.";
const NO_FILES =
  "The extension may not read files. Turn on “Allow access to file URLs” in its details at chrome://extensions.";

/** A refusal that the hub passes on word for word. */
class Refusal extends Error {}

export const user = { stopped: false };
/** The tab of each session that belongs to a frame or a worker. @type {Map<string, number>} */
const children = new Map();

/** Detaches the hub from a tab, which stays listed. @param {number} tabId @param {string} [reason] */
export async function release(tabId, reason) {
  const sessionId = sessionOf(tabId);
  if (!sessions.delete(tabId)) return;
  if (reason) emit("Orvima.released", { reason, forbidden: reason === FORBIDDEN }, sessionId);
  emit("Target.detachedFromTarget", { sessionId });
  for (const [child, owner] of children) {
    if (owner === tabId && children.delete(child)) emit("Target.detachedFromTarget", { sessionId: child });
  }
  await detach(tabId);
  if (!sessions.size) await Promise.all([...workers.keys()].map(releaseWorker));
}

/** @param {{targetId: string}} params */
async function attach({ targetId }) {
  const tab = byTarget(targetId);
  const { tabId, info } = tab;
  if (tab.kind === "offered") enqueue(() => claim(tab));
  await chrome.debugger.attach({ tabId }, "1.3").catch((error) => {
    throw /Cannot a(ccess|ttach)|cannot be scripted/.test(error.message) ? new Refusal(FORBIDDEN) : error;
  });
  if (user.stopped || !known.has(tabId)) {
    await detach(tabId);
    throw new Refusal("The user has just taken the tab back.");
  }
  const sessionId = crypto.randomUUID();
  sessions.set(tabId, sessionId);
  if (info.openerId) {
    const { targetInfo } = /** @type {any} */ (await chrome.debugger.sendCommand({ tabId }, "Target.getTargetInfo"));
    emit("Target.targetInfoChanged", {
      targetInfo: Object.assign(info, { canAccessOpener: targetInfo.canAccessOpener }),
    });
  }
  return { sessionId };
}

/** @param {string} targetId */
const isTab = (targetId) => [...known.values()].some(({ info }) => info.targetId === targetId);

/** @param {string} sessionId */
const tabOf = (sessionId) => [...sessions].find(([, id]) => id === sessionId)?.[0];

/** @type {Record<string, (params: any) => object | void | Promise<object | void>>} */
const browserCommands = {
  "Browser.getVersion": () => ({ userAgent: navigator.userAgent }),
  // Nothing to do: downloads are always reported and never redirected.
  "Browser.setDownloadBehavior"() {},
  async "Target.getTargets"({ filter }) {
    if (filter[0].type === "shared_worker") return { targetInfos: await sharedWorkers() };
    if (filter[0].type !== "page") return { targetInfos: [] };
    await refresh();
    return { targetInfos: [...known.values()].map(({ info }) => info) };
  },
  "Target.getTargetInfo": ({ targetId }) => refresh().then(() => ({ targetInfo: byTarget(targetId).info })),
  "Target.setDiscoverTargets"() {
    for (const { info } of known.values()) emit("Target.targetCreated", { targetInfo: info });
  },
  async "Target.createTarget"() {
    return { targetId: (await enqueue(create)).info.targetId };
  },
  "Target.attachToTarget": (params) => (isTab(params.targetId) ? attach(params) : attachWorker(params.targetId)),
  "Target.detachFromTarget": ({ sessionId }) =>
    workers.has(sessionId) ? releaseWorker(sessionId) : release(tabOf(sessionId) ?? -1),
  async "Target.activateTarget"({ targetId }) {
    const tab = await chrome.tabs.update(byTarget(targetId).tabId, { active: true });
    if (tab) await chrome.windows.update(tab.windowId, { focused: true });
  },
  async "Target.closeTarget"({ targetId }) {
    const { tabId, kind } = byTarget(targetId);
    if (kind !== "own") throw new Error("that tab is the user's");
    // Unlike chrome.tabs.remove, this skips the page's beforeunload prompt.
    await chrome.debugger
      .sendCommand({ tabId }, "Target.closeTarget", { targetId })
      .catch(() => chrome.tabs.remove(tabId));
  },
};

/** @param {{method: string, params: any, sessionId?: string}} command */
async function runCommand({ method, params, sessionId }) {
  if (user.stopped) throw new Refusal(STOPPED);
  if (!sessionId) {
    if (Object.hasOwn(browserCommands, method)) return browserCommands[method](params);
    throw new Error("the extension cannot do that for the whole browser");
  }
  if (method.startsWith("Fetch.")) noteSettled(params.requestId);
  const targetId = workers.get(sessionId);
  if (targetId) return chrome.debugger.sendCommand({ targetId }, method, params);
  const tabId = children.get(sessionId) ?? tabOf(sessionId);
  if (tabId === undefined || !sessions.has(tabId)) throw new Error("its tab or frame was closed");
  return chrome.debugger.sendCommand(children.has(sessionId) ? { tabId, sessionId } : { tabId }, method, params);
}

/** chrome.debugger passes on the protocol's errors as JSON. @param {string} method @param {Error} error */
function failure(method, error) {
  const message = error.message.startsWith("{") ? JSON.parse(error.message).message : error.message;
  if (method === "DOM.setFileInputFiles" && message === "Not allowed") return { code: "orvima", message: NO_FILES };
  return { code: error instanceof Refusal ? "orvima" : -32000, message };
}

/** @param {Parameters<typeof runCommand>[0]} command @param {(outcome: object) => void} answer */
export async function handleCommand(command, answer) {
  try {
    answer({ result: (await runCommand(command)) ?? {} });
  } catch (thrown) {
    const error = /** @type {Error} */ (thrown);
    // The hub must get the reason for the detach before this error.
    if (/^(Detached while|Debugger is not attached)/.test(error.message)) await detachReported();
    answer({ error: failure(command.method, error) });
  }
}

/** @type {Promise<unknown>} */
let detachReport = Promise.resolve();
const detachReported = () => new Promise((resolve) => setTimeout(resolve, 50)).then(() => detachReport);

/** The page's hook opens a window blank, and names its address only when it asks the hub about it.
 * @param {{payload: string}} call */
const openingIn = ({ payload }) =>
  /^\{"type":"ask","id":"[^"]*","kind":"tab","method":"GET","url":"([^"]*)"/.exec(payload)?.[1];

chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, /** @type {any} */ params = {}) => {
  if (tabId < 0) return; // A shared worker's.
  if (method === "Fetch.requestPaused") notePaused(params.requestId, { tabId, sessionId });
  if (!sessions.has(tabId)) return;
  if (method === "Target.attachedToTarget") children.set(params.sessionId, tabId);
  if (method === "Target.detachedFromTarget") children.delete(params.sessionId);
  if (method === "Page.downloadWillBegin") expectDownload(params.url, params.frameId, params.suggestedFilename);
  const opening = method === "Page.windowOpen" ? params.url : method === "Runtime.bindingCalled" && openingIn(params);
  if (opening) expectDownload(opening, known.get(tabId)?.info.targetId ?? "");
  emit(method, params, sessionId ?? sessionOf(tabId));
});

chrome.debugger.onDetach.addListener(({ tabId = -1 }, reason) => {
  if (tabId < 0) return;
  // The browser gives one reason for a tab that has closed and for one that has gone to a forbidden page.
  const stillOpen = () => new Promise((resolve) => setTimeout(resolve, 50)).then(() => chrome.tabs.get(tabId));
  detachReport =
    reason === "canceled_by_user"
      ? release(tabId, DISMISSED)
      : stillOpen().then(
          () => release(tabId, FORBIDDEN).then(refresh),
          () => forget(tabId),
        );
});

chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) => {
  if (sessions.has(sourceTabId)) offer(sourceTabId, tabId, url).catch(() => {}); // It may have closed already.
});
