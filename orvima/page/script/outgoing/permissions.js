// Puts a page's requests for permissions to the driver, since CDP says nothing of the browser's own prompt.
import { delay, driver } from "./asking.js";
import { intercept } from "./patching.js";

/** A driver that has not looked at a request by then has gone. */
const UNHEARD_MS = 4000;
/** How long an answer waits for the device, so that the reply can show what the page did with it. */
const DEVICE_MS = 2000;

/** @typedef {{latitude: number, longitude: number, accuracy: number}} Place */
/** @typedef {{names: string[], heard?: boolean, proceed: () => unknown, refuse: () => void, place?: (place: Place) => void}} Wanted */
/** @type {Map<number, Wanted>} */
const wanted = new Map();
// Far from the browser's own ids for watches, which count from 1.
let lastWanted = 2 ** 30;
// A page may replace this global with a variable of its own.
const ownOrigin = typeof globalThis.origin === "string" ? globalThis.origin : "";

/** @param {Wanted} request */
function want(request) {
  const id = ++lastWanted;
  wanted.set(id, request);
  driver.tell({ type: "permission", id, names: request.names, origin: ownOrigin });
  delay(() => request.heard || answerPermission(id, "proceed"), UNHEARD_MS);
  return id;
}

/** What the browser would do with the request: granted, denied or prompt, for each permission. @param {number} id */
export function permissionStates(id) {
  const request = wanted.get(id);
  if (!request) return [];
  request.heard = true;
  const stateOf = async (/** @type {any} */ name) => (await navigator.permissions.query({ name })).state;
  return Promise.all(request.names.map((name) => stateOf(name).catch(() => "denied")));
}

/** @param {number} id @param {"proceed" | "refuse" | Place} answer */
export async function answerPermission(id, answer) {
  const request = wanted.get(id);
  if (typeof answer === "object") return request?.place?.(answer);
  wanted.delete(id);
  await Promise.race([request?.[answer](), new Promise((resolve) => delay(resolve, DEVICE_MS))]).catch(() => {});
}

export function refusePermissions() {
  for (const id of [...wanted.keys()]) answerPermission(id, "refuse");
}

/** @param {string[]} names @param {() => Promise<unknown>} run @param {() => unknown} refusal */
const promised = (names, run, refusal) =>
  new Promise((resolve) => {
    const proceed = () => {
      const outcome = run();
      resolve(outcome);
      return outcome;
    };
    want({ names, proceed, refuse: () => resolve(refusal()) });
  });

const notAllowed = () => Promise.reject(new DOMException("Permission denied", "NotAllowedError"));

/** A page cannot construct these classes. @param {{prototype: object}} kind @param {object} fields */
const instanceOf = (kind, fields) =>
  Object.create(kind.prototype, Object.getOwnPropertyDescriptors({ ...fields, toJSON: () => fields }));

/** @param {Place} place */
function positionAt(place) {
  const unknown = { altitude: null, altitudeAccuracy: null, heading: null, speed: null };
  const coords = instanceOf(GeolocationCoordinates, { ...unknown, ...place });
  return instanceOf(GeolocationPosition, { coords, timestamp: Date.now() });
}

function askForLocation() {
  const owner = globalThis.Geolocation?.prototype;
  /** The browser's id for each watch that has started. @type {Map<number, number>} */
  const watches = new Map();
  for (const method of ["getCurrentPosition", "watchPosition"]) {
    const once = method === "getCurrentPosition";
    intercept(owner, method, (run, _, args) => {
      const [found, failed, options] = args;
      if (typeof found !== "function") return run(...args);
      const id = want({
        names: ["geolocation"],
        proceed: () =>
          new Promise((done) => {
            const then = (/** @type {any} */ callback) => (/** @type {unknown} */ news) => (done(0), callback?.(news));
            const watch = run(then(found), then(failed), options);
            if (!once) watches.set(id, watch);
          }),
        refuse: () => failed?.(instanceOf(GeolocationPositionError, { code: 1, message: "User denied Geolocation" })),
        place: (place) => (once && wanted.delete(id), found(positionAt(place))),
      });
      return once ? undefined : id;
    });
  }
  intercept(owner, "clearWatch", (run, _, [id]) => {
    if (wanted.delete(id)) driver.tell({ type: "permission", id, names: [] });
    run(watches.get(id) ?? id);
    watches.delete(id);
  });
}

export function askForPermissions() {
  askForLocation();
  intercept(globalThis.Notification, "requestPermission", (run, _, args) => {
    const refusal = () => (typeof args[0] === "function" && queueMicrotask(() => args[0]("denied")), "denied");
    return promised(["notifications"], () => run(...args), refusal);
  });
  intercept(globalThis.PushManager?.prototype, "subscribe", (run, _, args) =>
    promised(["notifications"], () => run(...args), notAllowed),
  );
  intercept(globalThis.MediaDevices?.prototype, "getUserMedia", (run, _, args) => {
    const names = [...(args[0]?.video ? ["camera"] : []), ...(args[0]?.audio ? ["microphone"] : [])];
    return names.length ? promised(names, () => run(...args), notAllowed) : run(...args);
  });
}
