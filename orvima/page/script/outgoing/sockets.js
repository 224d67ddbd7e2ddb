// Holds each WebSocket message until the driver has judged it. CDP can watch messages, but cannot pause them.
import { ask, delay, driver, withdraw } from "./asking.js";
import { bytesOf, intercept, withBody } from "./patching.js";

const REPLY_MS = 1000;

/** @typedef {{id: string, verdict: string, send: () => void, done?: (failure: string) => void}} Queued */
/** @typedef {{messages: Queued[], close?: () => void, forget: () => void}} Queue */
/** Only a socket with something waiting has a queue. @type {WeakMap<WebSocket, Queue>} */
const queues = new WeakMap();

/** @param {WebSocket} socket */
function openQueue(socket) {
  const closed = () => {
    for (const { id, done } of queue.messages.splice(0)) {
      withdraw(id);
      done?.("the socket had closed");
    }
    queue.forget();
  };
  /** @type {Queue} */
  const queue = { messages: [], forget: () => (queues.delete(socket), socket.removeEventListener("close", closed)) };
  socket.addEventListener("close", closed);
  queues.set(socket, queue);
  return queue;
}

/** @param {WebSocket} socket @param {Queued} message */
function deliver(socket, { verdict, send, done }) {
  if (verdict === "drop") return done?.("");
  if (socket.readyState !== socket.OPEN) return done?.("the socket had closed");
  send();
  if (!done) return;
  socket.addEventListener("message", () => done(""), { once: true });
  delay(() => done(""), REPLY_MS); // Not every message gets a reply.
}

/** Send all that no undecided message stands before. @param {WebSocket} socket @param {Queue} queue */
function flush(socket, queue) {
  const { messages } = queue;
  while (messages[0]?.verdict) deliver(socket, /** @type {Queued} */ (messages.shift()));
  if (messages.length) {
    // The server would otherwise hang up while the human thinks.
    for (const each of messages) if (each.verdict === "keep-alive") deliver(socket, each);
    queue.messages = messages.filter((each) => each.verdict !== "keep-alive");
    return;
  }
  queue.forget();
  queue.close?.();
}

export function holdMessages() {
  intercept(WebSocket.prototype, "send", (run, socket, args) => {
    const waiting = queues.get(socket);
    if (waiting?.close) return;
    if (!waiting && !(driver.asking && args.length && socket.readyState === socket.OPEN)) return run(...args);
    const queue = waiting ?? openQueue(socket);
    // The page may reuse its buffer as soon as `send` returns.
    const data = bytesOf(args[0])?.slice() ?? (args[0] instanceof Blob ? args[0] : String(args[0]));
    /** @type {Queued} */
    const message = { id: "", verdict: "", send: () => run(data) };
    queue.messages.push(message);
    message.id = ask(withBody({ kind: "message", method: "WS", url: socket.url }, data), (verdict, held) => {
      message.verdict = verdict;
      const outcome = held ? new Promise((resolve) => (message.done = resolve)) : "";
      flush(socket, queue);
      return outcome;
    });
  });
  intercept(WebSocket.prototype, "close", (run, socket, args) => {
    const queue = queues.get(socket);
    if (!queue) return run(...args);
    queue.close ??= () => run(...args);
  });
}
