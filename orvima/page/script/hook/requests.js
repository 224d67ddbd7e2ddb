// Follows work through requests, streams and databases, and reports the inputs behind each request.
import { apply, bridge, listen, then } from "./bridge.js";
import { capture, captureRequest, enter, finish, inputsNow, lately, report, watch } from "./causes.js";
import { isUnusualTick } from "./timers.js";
import { onMade, wrap } from "./wrapping.js";

/** @typedef {import("./causes.js").Inputs} Inputs */

/** @param {Promise<unknown>} promise @param {string} kind */
export function followPromise(promise, kind) {
  const origin = captureRequest();
  origin?.watch?.jobs.set(promise, kind);
  const end = () => {
    finish(origin, promise);
    enter(origin);
  };
  return apply(then, promise, [
    (/** @type {unknown} */ value) => (end(), value),
    (/** @type {unknown} */ error) => {
      end();
      throw error;
    },
  ]);
}

/** @param {string} url @param {unknown} body @param {Inputs} behind */
export function traceRequest(url, body, behind = inputsNow()) {
  const start = typeof body === "string" ? body.slice(0, 300) : body == null ? "" : null;
  // A poller sends on every tick. A timer of the page's own that sends only now may be sending what an input queued.
  if (isUnusualTick() && !behind?.length) behind = null;
  report({ url, body: start, inputs: behind, awaited: Boolean(watch) && bridge.id !== "other" });
}

/** @param {unknown} url @param {unknown} body */
function noteRequest(url, body) {
  const text = url instanceof Request ? url.url : String(url);
  traceRequest(text, url instanceof Request ? url : body);
  if (watch) watch[bridge.id === "other" ? "others" : "mine"].push(text);
  else if (lately.push(text) > 30) lately.shift();
}

export function followRequests() {
  wrap(window, "fetch", (native, self, args) => {
    noteRequest(args[0], args[1]?.body);
    return followPromise(apply(native, self, args), "request");
  });
  wrap(Navigator.prototype, "sendBeacon", (native, self, args) => {
    noteRequest(args[0], args[1]);
    return apply(native, self, args);
  });
  for (const name of ["json", "text", "blob", "arrayBuffer", "bytes", "formData"]) {
    wrap(Response.prototype, name, (native, self, args) => followPromise(apply(native, self, args), "request"));
    wrap(Blob.prototype, name, (native, self, args) => followPromise(apply(native, self, args), "stream"));
  }
  wrap(ReadableStreamDefaultReader.prototype, "read", (native, self, args) =>
    followPromise(apply(native, self, args), "stream"),
  );
  // Opening a database can start a process of the browser's, which takes longer than a late effect is given.
  wrap(IDBFactory.prototype, "open", (native, self, args) => {
    const [request, origin] = [apply(native, self, args), capture()];
    origin?.watch?.jobs.set(request, "request");
    for (const type of ["success", "error", "blocked"])
      listen(request, type, () => (finish(origin, request), enter(origin)));
    return request;
  });
  followXhr();
}

function followXhr() {
  /** @type {WeakMap<object, import("./causes.js").Origin>} */
  const requestOrigins = new WeakMap();
  /** @type {WeakMap<object, unknown>} */
  const addresses = new WeakMap();
  onMade("XMLHttpRequest", (request) => {
    listen(request, "readystatechange", () => {
      if (requestOrigins.has(request)) enter(requestOrigins.get(request) ?? null);
    });
    listen(request, "loadend", () => finish(requestOrigins.get(request) ?? null, request));
  });
  wrap(XMLHttpRequest.prototype, "open", (native, self, args) => {
    finish(requestOrigins.get(self) ?? null, self);
    requestOrigins.delete(self);
    addresses.set(self, args[1]);
    return apply(native, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (native, self, args) => {
    const origin = captureRequest();
    requestOrigins.set(self, origin);
    noteRequest(addresses.get(self), args[0]);
    const result = apply(native, self, args);
    if (self.readyState !== 4) origin?.watch?.jobs.set(self, "request");
    return result;
  });
}
