// Fails paused requests before detaching. The browser would send them, and the hub may be holding them for approval.

const HELD_MS = 100;

/** By request id. @type {Map<string, {tabId: number, sessionId?: string}>} */
let paused = new Map();
let saved = 0;

function save() {
  saved = paused.size;
  chrome.storage.session.set({ paused: [...paused] });
}

/** @param {string} requestId @param {{tabId: number, sessionId?: string}} source */
export function notePaused(requestId, source) {
  paused.set(requestId, source);
  setTimeout(() => paused.has(requestId) && save(), HELD_MS); // In case this worker is ended.
}

/** @param {string} requestId */
export function noteSettled(requestId) {
  if (paused.delete(requestId) && saved) save();
}

export async function recallPaused() {
  paused = new Map(/** @type {any} */ ((await chrome.storage.session.get("paused")).paused));
  saved = paused.size;
}

/** Detaches from a tab without sending any of its paused requests. @param {number} tabId */
export async function detach(tabId) {
  const its = () => [...paused].filter(([, source]) => source.tabId === tabId);
  while (its().length) {
    const drops = its().map(([requestId, source]) => {
      noteSettled(requestId);
      return chrome.debugger.sendCommand(source, "Fetch.failRequest", { requestId, errorReason: "Aborted" });
    });
    await Promise.allSettled(drops);
  }
  await chrome.debugger.detach({ tabId }).catch(() => {});
}
