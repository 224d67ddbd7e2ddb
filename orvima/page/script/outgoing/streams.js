// Holds what is written to a WebSocketStream or over WebTransport until the driver has judged it.
import { ask, driver, withdraw } from "./asking.js";
import { bytesOf, intercept, interceptGetter, withBody } from "./patching.js";

/** What the page was given for each of the browser's objects. @type {WeakMap<object, unknown>} */
const given = new WeakMap();
/** Each socket's write that is being judged. @type {WeakMap<object, Promise<unknown>>} */
const judging = new WeakMap();

/** A getter must give the same object each time. @template T @param {object} native @param {() => T} make @returns {T} */
function once(native, make) {
  if (!given.has(native)) given.set(native, make());
  return /** @type {T} */ (given.get(native));
}

/** A stream that stands before the browser's own, since a pipe would go round a wrapped `write`.
 * @param {WritableStream} native @param {string} url
 * @param {"messages" | "bytes"} carries a message can be left out, but bytes with a gap would mean something else
 * @param {object} socket whose closing waits for the write that is being judged */
function judgedStream(native, url, carries, socket = native) {
  const writer = native.getWriter();
  let [question, giveUp] = ["", () => {}];
  /** @param {unknown} chunk */
  const allows = (chunk) =>
    new Promise((resolve) => {
      giveUp = () => (withdraw(question), resolve(false));
      question = ask(withBody({ kind: "message", method: "WS", url }, chunk), (verdict) => resolve(verdict !== "drop"));
    });
  /** @param {unknown} chunk */
  async function writeIfAllowed(chunk) {
    if (await allows(chunk)) return writer.write(chunk);
    if (carries === "messages") return;
    await writer.abort();
    throw new DOMException("The stream was aborted", "AbortError");
  }
  const stream = new WritableStream({
    start(controller) {
      controller.signal.addEventListener("abort", () => giveUp());
      writer.closed.catch((error) => (controller.error(error), giveUp()));
    },
    write(chunk) {
      if (!driver.asking) return writer.write(chunk);
      // The page may reuse its buffer while the question is open.
      const written = writeIfAllowed(bytesOf(chunk)?.slice() ?? chunk).finally(() => judging.delete(socket));
      judging.set(socket, written);
      return written;
    },
    close: () => writer.close(),
    abort: (reason) => writer.abort(reason),
  });
  // `hook/` traces the writes of a writer that has an address.
  stream.getWriter = () => Object.assign(new WritableStreamDefaultWriter(stream), { url });
  return stream;
}

export function holdStreams() {
  const global = /** @type {any} */ (globalThis);
  interceptGetter(global.WebSocketStream?.prototype, "opened", (opened, socket) =>
    once(opened, async () => {
      const connection = await opened;
      return { ...connection, writable: judgedStream(connection.writable, socket.url, "messages", socket) };
    }),
  );
  intercept(global.WebSocketStream?.prototype, "close", (run, socket, args) => {
    const close = () => run(...args);
    if (!judging.get(socket)?.then(close, close)) close();
  });
  // WebTransport does not tell its address, so the page's stands for it.
  const judged = (/** @type {"messages" | "bytes"} */ carries) => (/** @type {WritableStream} */ native) =>
    once(native, () => judgedStream(native, location.href, carries));
  const datagrams = global.WebTransportDatagramDuplexStream?.prototype;
  interceptGetter(datagrams, "writable", judged("messages"));
  intercept(datagrams, "createWritable", (run, _, args) => judged("messages")(run(...args)));
  interceptGetter(global.WebTransportBidirectionalStream?.prototype, "writable", judged("bytes"));
  intercept(global.WebTransport?.prototype, "createUnidirectionalStream", (run, _, args) =>
    run(...args).then(judged("bytes")),
  );
}
