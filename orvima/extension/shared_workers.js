// A shared worker belongs to no tab. The hub may reach those whose origin is shown in a tab that it holds.
import { emit } from "./link.js";
import { sessions } from "./tabs.js";

/** The target of each of the hub's sessions with a shared worker. @type {Map<string, string>} */
export const workers = new Map();

/** @param {string} url */
const originOf = (url) => URL.parse(url)?.origin;

async function allWorkers() {
  const targets = await chrome.debugger.getTargets();
  // Service workers have the same type here, and are reached through their tabs.
  return targets.filter(({ type, url, title }) => type === "worker" && title !== `Service Worker ${url}`);
}

export async function sharedWorkers() {
  const all = await allWorkers();
  if (!all.length) return [];
  const asked = [...sessions.keys()].map((tabId) => chrome.webNavigation.getAllFrames({ tabId }));
  const origins = (await Promise.all(asked)).flatMap((frames) => frames ?? []).map(({ url }) => originOf(url));
  return all.filter(({ url }) => origins.includes(originOf(url))).map(({ id, url }) => ({ targetId: id, url }));
}

/** @param {string} targetId */
export async function attachWorker(targetId) {
  const allowed = (await sharedWorkers()).some((worker) => worker.targetId === targetId);
  if (!allowed) throw new Error("that tab is closed, or is not shared");
  await chrome.debugger.attach({ targetId }, "1.3");
  const sessionId = crypto.randomUUID();
  workers.set(sessionId, targetId);
  return { sessionId };
}

/** @param {string} sessionId */
export async function releaseWorker(sessionId) {
  const targetId = workers.get(sessionId);
  if (!workers.delete(sessionId)) return;
  emit("Target.detachedFromTarget", { sessionId });
  await chrome.debugger.detach({ targetId }).catch(() => {});
}

/** The holds of this extension's last service worker outlive it. */
export async function releaseEarlierWorkers() {
  const attached = (await allWorkers()).filter((worker) => worker.attached);
  await Promise.allSettled(attached.map(({ id }) => chrome.debugger.detach({ targetId: id })));
}

/** @param {string | undefined} targetId */
const sessionWith = (targetId) => [...workers].find(([, id]) => id === targetId)?.[0];

chrome.debugger.onEvent.addListener(({ targetId }, method, params = {}) => {
  const sessionId = sessionWith(targetId);
  if (sessionId) emit(method, params, sessionId);
});
chrome.debugger.onDetach.addListener(({ targetId }) => void releaseWorker(sessionWith(targetId) ?? ""));
