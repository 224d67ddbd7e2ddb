// Runs in the page's own world, as part of an expression that may have no side effect. The browser cannot prove its
// URL parser harmless, so these split an address that needs no parsing, and leave any other to the browser's own.
export function urls() {
  const PLAIN = new RegExp(
    "^(https?:)//((?:[a-z0-9-]+\\.)*[a-z][a-z0-9-]*|(?:(?:1\\d\\d|2[0-4]\\d|25[0-5]|[1-9]?\\d)\\.){3}(?:1\\d\\d|[1-9]?\\d))" +
      "(?::([1-9]\\d{0,4}))?(/[\\w.~!$&'()*+,;=:@%/-]*)?(\\?[\\w.~!$&()*+,;=:@%/?[\\]-]*)?(#[\\w.~!$&'()*+,;=:@%/?-]*)?$",
  );
  // This fails the side-effect check, so the expression is held and later runs with the browser's own classes.
  const unproven = () => new window.URLSearchParams();

  /** @param {unknown} query @returns {object} */
  function URLSearchParams(query = "") {
    if (typeof query !== "string" || (/%(?![0-7][\da-f])/i.test(query) && !decodes(query))) {
      return new window.URLSearchParams(/** @type {string} */ (query));
    }
    const decoded = (/** @type {string} */ text) => decodeURIComponent(text.replace(/\+/g, " "));
    const parts = query.replace(/^\?/, "").split("&").filter(Boolean);
    const pairs = parts.map((part) => [part.split("=")[0], part.split("=").slice(1).join("=")].map(decoded));
    const getAll = (/** @type {unknown} */ name) => pairs.filter(([key]) => key === `${name}`).map((pair) => pair[1]);
    const entries = () => pairs.values();
    return {
      size: pairs.length,
      getAll,
      get: (/** @type {unknown} */ name) => getAll(name)[0] ?? null,
      has: (/** @type {unknown} */ name, /** @type {unknown} */ value) =>
        getAll(name).some((each) => value === undefined || each === `${value}`),
      keys: () => pairs.map((pair) => pair[0]).values(),
      values: () => pairs.map((pair) => pair[1]).values(),
      entries,
      [Symbol.iterator]: entries,
      append: unproven,
      delete: unproven,
      forEach: unproven,
      set: unproven,
      sort: unproven,
      toString: unproven,
      toJSON: unproven,
    };
  }

  /** @param {string} text */
  function decodes(text) {
    try {
      return Boolean(decodeURIComponent(text));
    } catch {
      return false;
    }
  }

  /** @param {any} given @param {any} [base] @returns {any} */
  function URL(given, base) {
    const textOf = (/** @type {any} */ url) => (url === location ? location.href : `${url}`);
    const [text, origin] = [textOf(given), base === undefined ? "" : URL(textOf(base)).origin];
    const parts = PLAIN.exec(/^\/(?!\/)/.test(text) ? origin + text : text);
    const [, protocol, hostname, port = "", pathname = "/", search = "", hash = ""] = parts ?? [];
    const rewritten = ["80", "443"].includes(port) || Number(port) > 65535 || /\/(\.|%2e){1,2}(\/|$)/i.test(pathname);
    if (!parts || rewritten || /xn--|\b0x/.test(hostname)) return new window.URL(given, base);
    const host = port ? `${hostname}:${port}` : hostname;
    const href = `${protocol}//${host}${pathname}${search}${hash}`;
    return {
      href,
      origin: `${protocol}//${host}`,
      protocol,
      username: "",
      password: "",
      host,
      hostname,
      port,
      pathname,
      search: search === "?" ? "" : search,
      hash: hash === "#" ? "" : hash,
      searchParams: URLSearchParams(search),
      toString: () => href,
      toJSON: () => href,
    };
  }
  return { URL, URLSearchParams };
}
