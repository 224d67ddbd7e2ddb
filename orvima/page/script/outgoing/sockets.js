// Holds each message of a WebSocket or a WebRTC data channel until the driver has judged it. CDP cannot pause them.
import { ask, delay, driver, withdraw } from "./asking.js";
import { bytesOf, intercept, interceptGetter, withBody } from "./patching.js";

const REPLY_MS = 1000;

/** @typedef {WebSocket | RTCDataChannel} Socket */
/** @typedef {{id: string, verdict: string, size: number, send: () => void, done?: (failure: string) => void}} Queued */
/** @typedef {{messages: Queued[], close?: () => void, forget: () => void}} Queue */
/** Only a socket with something waiting has a queue. @type {WeakMap<Socket, Queue>} */
const queues = new WeakMap();

/** @param {Socket} socket */
const isOpen = ({ readyState }) => readyState === 1 || readyState === "open";

/** @param {Socket} socket */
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

/** @param {Socket} socket @param {Queued} message */
function deliver(socket, { verdict, send, done }) {
  if (verdict === "drop") return done?.("");
  if (!isOpen(socket)) return done?.("the socket had closed");
  send();
  if (!done) return;
  socket.addEventListener("message", () => done(""), { once: true });
  delay(() => done(""), REPLY_MS); // Not every message gets a reply.
}

/** Send all that no undecided message stands before. @param {Socket} socket @param {Queue} queue */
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
  if (queue.close) return queue.close();
  // The browser never had what waited here, so it may see no fall to tell a sender that is waiting for room.
  if ("bufferedAmountLowThreshold" in socket && socket.bufferedAmount <= socket.bufferedAmountLowThreshold)
    socket.dispatchEvent(new Event("bufferedamountlow"));
}

/** @param {Socket | undefined} prototype */
function holdMessagesOf(prototype) {
  intercept(prototype, "send", (run, socket, args) => {
    const waiting = queues.get(socket);
    if (waiting?.close) return;
    if (!waiting && !(driver.asking && args.length && isOpen(socket))) return run(...args);
    const queue = waiting ?? openQueue(socket);
    // The page may reuse its buffer as soon as `send` returns.
    const data = bytesOf(args[0])?.slice() ?? (args[0] instanceof Blob ? args[0] : String(args[0]));
    /** @type {Queued} */
    const message = {
      id: "",
      verdict: "",
      size: data instanceof Blob ? data.size : data.length,
      send: () => run(data),
    };
    queue.messages.push(message);
    // A data channel has no address of its own.
    message.id = ask(
      withBody({ kind: "message", method: "WS", url: socket.url ?? location.href }, data),
      (verdict, held) => {
        message.verdict = verdict;
        const outcome = held ? new Promise((resolve) => (message.done = resolve)) : "";
        flush(socket, queue);
        return outcome;
      },
    );
  });
  intercept(prototype, "close", (run, socket, args) => {
    const queue = queues.get(socket);
    if (!queue) return run(...args);
    queue.close ??= () => run(...args);
  });
  // A page paces a large transfer by this. Without what waits here, it would overrun the browser's buffer.
  interceptGetter(prototype, "bufferedAmount", (buffered, socket) =>
    (queues.get(socket)?.messages ?? []).reduce((sum, { size }) => sum + size, buffered),
  );
}

export function holdMessages() {
  for (const kind of [WebSocket, globalThis.RTCDataChannel]) holdMessagesOf(kind?.prototype);
}
