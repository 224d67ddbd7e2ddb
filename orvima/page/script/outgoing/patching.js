// Wraps the page's own functions, and puts them back.

/** @type {(() => void)[]} */
export const restorers = [];

/** @param {any} owner @param {string} name @param {ProxyHandler<any>} handler */
export function patch(owner, name, handler) {
  const native = owner?.[name];
  if (!native) return;
  const ours = (owner[name] = new Proxy(native, handler));
  restorers.push(() => owner[name] === ours && (owner[name] = native));
}

/** `body` gets the call as the page made it, to run now or later.
 * @param {any} owner @param {string} name @param {(run: (...args: any[]) => any, self: any, args: any[]) => any} body */
export function intercept(owner, name, body) {
  patch(owner, name, {
    apply: (native, self, args) => body((...given) => Reflect.apply(native, self, given), self, args),
  });
}

/** `change` gets what the browser gave, and returns what the page gets.
 * @param {any} owner @param {string} name @param {(value: any, self: any) => unknown} change */
export function interceptGetter(owner, name, change) {
  const native = owner && Object.getOwnPropertyDescriptor(owner, name);
  if (!native) return;
  const get = new Proxy(native.get, { apply: (read, self) => change(Reflect.apply(read, self, []), self) });
  Object.defineProperty(owner, name, { get });
  restorers.push(() => Object.defineProperty(owner, name, native));
}

/** @param {string} type @param {(event: any) => void} listener */
export function listenGlobally(type, listener) {
  addEventListener(type, listener, true);
  restorers.push(() => removeEventListener(type, listener, true));
}

const MOST_BODY = 256 * 1024;

/** The start of a body as text. Only a blob has to be waited for. @param {any} body @returns {string | Promise<string>} */
export function bodyText(body) {
  if (body instanceof Blob) return body.slice(0, MOST_BODY).text();
  if (body instanceof FormData)
    return bodyText(new URLSearchParams([...body].map(([name, value]) => [name, nameOrText(value)])));
  const bytes = bytesOf(body);
  return bytes ? new TextDecoder().decode(bytes.slice(0, MOST_BODY)) : String(body ?? "").slice(0, MOST_BODY);
}

/** @param {FormDataEntryValue} value */
const nameOrText = (value) => (typeof value === "string" ? value : value.name);

/** @param {any} data */
export function bytesOf(data) {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return Object.prototype.toString.call(data) === "[object ArrayBuffer]" ? new Uint8Array(data) : null;
}

/** @param {Omit<import("./asking.js").Subject, "body">} subject @param {unknown} body */
export function withBody(subject, body) {
  const text = bodyText(body);
  return typeof text === "string" ? { ...subject, body: text } : text.then((read) => ({ ...subject, body: read }));
}
