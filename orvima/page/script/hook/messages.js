// Follows work through the messages of sockets, workers and ports.
import { apply, delayed, listen, tell } from "./bridge.js";
import { capture, enter, finish, inputsNow, outsideWatch, report, running, watch } from "./causes.js";
import { traceRequest } from "./requests.js";
import { onMade, wrap } from "./wrapping.js";

/** @typedef {import("./causes.js").Origin} Origin */

/** The origin of the next event of each socket, worker or port. @type {WeakMap<object, Origin>} */
const origins = new WeakMap();
/** A port's other end, or true for a socket or worker that is followed. @type {WeakMap<object, unknown>} */
const related = new WeakMap();

/** Whether the page has had a socket or a worker, from which a message may come at any time. */
export let mayGetMessage = false;

/** Credits messages on `channel` to the action if the action sent on it. @param {EventTarget} channel */
function followChannel(channel) {
  related.set(channel, true);
  mayGetMessage = true;
  if (inputsNow()?.length) origins.set(channel, outsideWatch());
  listen(channel, "message", () => {
    const origin = origins.get(channel) ?? null;
    finish(origin, channel);
    enter(!origin?.watch && watch?.load ? capture() : origin);
  });
}

/** The hook cannot follow into a worker, so the driver is told who gave it work. */
const handOff = () => inputsNow()?.length && report({ inputs: inputsNow() });

export function followMessages() {
  for (const name of ["WebSocket", "Worker", "EventSource"]) onMade(name, followChannel);
  for (const name of ["SharedWorker", "BroadcastChannel"])
    if (name in window) onMade(name, () => (mayGetMessage = true));
  for (const channel of [window.ServiceWorker, BroadcastChannel]) {
    if (channel) wrap(channel.prototype, "postMessage", (native, self, args) => (handOff(), apply(native, self, args)));
  }
  for (const [owner, name] of /** @type {const} */ ([
    [WebSocket, "send"],
    [window.RTCDataChannel, "send"],
    [Worker, "postMessage"],
  ])) {
    if (!owner) continue; // An extension may have removed WebRTC.
    wrap(owner.prototype, name, (native, self, args) => {
      if (self instanceof EventTarget && !related.has(self)) followChannel(self); // It is older than the hook.
      if (name === "send") traceRequest(self.url ?? location.href, args[0]);
      else handOff();
      const origin = capture();
      // A keep-alive does not take over the reply that the action is waiting for.
      if (origin?.watch || !watch || origins.get(self)?.watch !== watch) origins.set(self, origin);
      origin?.watch?.jobs.set(self, "reply to a message");
      if (origin?.watch) delayed(() => finish(origin, self), 1000); // Not every message gets a reply.
      return apply(native, self, args);
    });
  }
  // `outgoing/streams.js` gives an address to the writers that reach the network.
  wrap(WritableStreamDefaultWriter.prototype, "write", (native, self, args) => {
    if (self?.url) traceRequest(self.url, args[0]);
    return apply(native, self, args);
  });
  // Frameworks schedule their rendering through a channel's two ports.
  onMade("MessageChannel", ({ port1, port2 }) => {
    related.set(port1, port2).set(port2, port1);
    for (const port of [port1, port2]) {
      listen(port, "message", () => {
        if (!origins.has(port)) return;
        enter(origins.get(port) ?? null);
        if (running) tell("done");
      });
    }
  });
  wrap(MessagePort.prototype, "postMessage", (native, self, args) => {
    const other = related.get(self);
    if (other) origins.set(other, capture());
    else handOff();
    return apply(native, self, args);
  });
}
