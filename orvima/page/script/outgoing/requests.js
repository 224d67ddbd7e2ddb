// Holds the requests that CDP cannot pause, or cannot keep from leaving if the debugger goes.
import { ask, driver, withdraw } from "./asking.js";
import { intercept, interceptGetter, withBody } from "./patching.js";

/** @param {(args: any[]) => boolean} applies to the arguments of a call to `fetch` */
export function holdFetches(applies) {
  intercept(globalThis, "fetch", (run, _, args) => {
    if (!driver.asking || !applies(args)) return run(...args);
    return new Promise((resolve, reject) => {
      const request = new Request(args[0], args[1]);
      const { method, url, signal } = request;
      const subject = {
        kind: /** @type {const} */ ("request"),
        method,
        url,
        headers: Object.fromEntries(request.headers),
      };
      // A stream that the page is still writing has no end to wait for.
      const body = args[1]?.body instanceof ReadableStream ? Promise.resolve("") : request.clone().blob();
      const id = ask(
        body.then((read) => withBody(subject, read)),
        (verdict) => void (verdict === "drop" ? reject(new TypeError("Failed to fetch")) : resolve(run(request))),
      );
      signal.addEventListener("abort", () => (withdraw(id), reject(signal.reason)));
    });
  });
}

export function holdXmlRequests() {
  /** @type {WeakMap<XMLHttpRequest, {method: string, url: string, headers: Record<string, string>, waits: boolean, id?: string}>} */
  const opened = new WeakMap();
  const { prototype } = XMLHttpRequest;
  intercept(prototype, "open", (run, request, args) => {
    run(...args);
    withdraw(opened.get(request)?.id ?? "");
    const [method, url, waits = true] = args;
    opened.set(request, { method, url: new URL(url, location.href).href, headers: {}, waits });
  });
  intercept(prototype, "setRequestHeader", (run, request, [name, value]) => {
    run(name, value);
    Object.assign(opened.get(request)?.headers ?? {}, { [name]: String(value) });
  });
  intercept(prototype, "abort", (run, request) => (withdraw(opened.get(request)?.id ?? ""), run()));
  intercept(prototype, "send", (run, request, args) => {
    const known = opened.get(request);
    if (!driver.asking || !known?.waits) return run(...args);
    const { method, url, headers } = known;
    known.id = ask(withBody({ kind: "request", method, url, headers }, args[0]), (verdict) => {
      if (verdict !== "drop") return run(...args);
      for (const type of ["error", "loadend"]) request.dispatchEvent(new ProgressEvent(type));
    });
  });
}

/** The URLs whose next response came by way of the driver's redirect alone. @type {Set<string> | null} */
let resent = null;

/** Pages act on `response.redirected`, so the redirect that releases a parked request must not show there.
 * @param {string} url @param {boolean} hidden */
export function hideRedirect(url, hidden) {
  if (!hidden) return void resent?.delete(url);
  if (resent) return void resent.add(url);
  const urls = (resent = new Set([url]));
  const direct = new WeakSet();
  interceptGetter(Response.prototype, "redirected", (redirected, response) => {
    if (urls.delete(response.url)) direct.add(response);
    return redirected && !direct.has(response);
  });
}
