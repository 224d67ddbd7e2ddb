// Runs in the own world of each frame and worker, and holds there what CDP's Fetch domain cannot pause.
import { connect, decide, decideAll, driver, heardFromDriver } from "./asking.js";
import { listenGlobally, patch, restorers } from "./patching.js";
import { answerPermission, askForPermissions, permissionStates, refusePermissions } from "./permissions.js";
import { hideRedirect, holdFetches, holdXmlRequests } from "./requests.js";
import { holdMessages } from "./sockets.js";
import { holdStreams } from "./streams.js";
import { holdNewTabs } from "./tabs.js";

/** What the driver can call. */
const orders = {
  decide,
  hideRedirect,
  permissionStates,
  answerPermission,
  pong() {},
  actionBegan: () => void Object.assign(driver, { asking: true, actedAt: performance.now() }),
  stopAsking: () => void (driver.asking = false),
  leave() {
    driver.asking = false;
    decideAll(false);
    refusePermissions();
    for (const restore of restorers) restore();
  },
};

/** @param {string} binding the name of the function that reaches the driver
 * @param {{requests: boolean, extension: boolean}} options `requests` says that CDP may pause none here */
export function install(binding, { requests, extension }) {
  const global = /** @type {any} */ (globalThis);
  const key = Symbol.for(binding);
  // A worker whose script has yet to arrive lacks these, and is then sent this script again.
  if (global[key] || !global[binding] || !global.setTimeout || !global.WebSocket) return;
  connect(global[binding]);
  delete global[binding];
  /** @param {keyof typeof orders} name @param {unknown[]} args */
  const obey = (name, ...args) => (heardFromDriver(), Reflect.apply(orders[name], orders, args));
  Object.defineProperty(global, key, { value: obey, configurable: true });
  restorers.push(() => delete global[key]);

  holdMessages();
  holdStreams();
  if (requests) {
    holdFetches(() => true);
    holdXmlRequests();
  } else if (extension) {
    // The extension releases a parked request by a redirect, which these would not follow.
    holdFetches(
      ([request, init]) => (init?.redirect ?? request?.redirect ?? "follow") !== "follow" && !global.registration,
    );
  }
  if (!global.document) return;
  if (extension) holdNewTabs();
  askForPermissions();
  patch(global, "SharedWorker", {
    construct(native, args, target) {
      const worker = Reflect.construct(native, args, target);
      driver.tell({ type: "shared worker" });
      return worker;
    },
  });
  // No answer reaches a page that is being left. The driver stops a navigation that would outrun its objection.
  listenGlobally("pagehide", () => ((driver.asking = false), decideAll(false)));
  listenGlobally("pageshow", (event) => (driver.asking ||= event.persisted));
}
