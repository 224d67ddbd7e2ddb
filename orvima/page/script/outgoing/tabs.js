// Holds the opening of a new tab until the driver has judged its first request, which the extension cannot pause.
import { actedRecently, ask } from "./asking.js";
import { bodyText, intercept, listenGlobally } from "./patching.js";

/** The link or form that is carrying out an allowed opening. @type {Element | null} */
let replaying = null;
/** What waits for the page's last listener to an event. @type {WeakMap<Event, () => void>} */
const lastWords = new WeakMap();

/** @param {string} url */
const isWeb = (url) => /^https?:/.test(url);

/** @param {string} target */
function namesOtherWindow(target) {
  if (/^(|_self|_parent|_top)$/i.test(target) || target === window.name) return false;
  return !document.querySelector(`:is(iframe, frame)[name="${CSS.escape(target)}"]`);
}

/** @param {string | null | undefined} own */
const targetOf = (own) => own ?? document.querySelector("base[target]")?.getAttribute("target") ?? "";

/** Run `check` after the page's own listeners, unless they cancel the event. @param {Event} event @param {() => void} check */
function beforeDefault(event, check) {
  const path = event.composedPath();
  const finish = () => lastWords.delete(event) && !event.defaultPrevented && check();
  lastWords.set(event, finish);
  const over = new AbortController();
  const last = event.bubbles ? path.at(-1) : path[0];
  for (const node of path) {
    for (const capture of [true, false]) {
      const isLast = () => event.cancelBubble || (node === last && !capture);
      node.addEventListener(event.type, (seen) => seen === event && isLast() && finish(), {
        capture,
        signal: over.signal,
      });
    }
  }
  scheduler.postTask(() => over.abort(), { priority: "user-blocking" });
}

/** @param {MouseEvent} event */
function holdLink(event) {
  const link = event.composedPath().find((node) => node instanceof Element && node.matches(":any-link"));
  if (!(link instanceof Element) || link === replaying || link.hasAttribute("download") || event.button > 1) return;
  const { button, ctrlKey, metaKey, shiftKey } = event;
  const target = targetOf(link.getAttribute("target"));
  const url = URL.parse(link.getAttribute("href") ?? "", link.baseURI)?.href ?? "";
  const modified = button || shiftKey || (navigator.platform.startsWith("Mac") ? metaKey : ctrlKey);
  if (!isWeb(url) || !(modified || namesOtherWindow(target))) return;
  event.preventDefault();
  const copy = Object.assign(document.createElement("a"), { href: url, target });
  copyAttributes(link, copy, ["rel", "referrerpolicy", "ping"]);
  ask({ kind: "tab", method: "GET", url }, (verdict) => {
    if (verdict === "drop") return;
    replaying = copy;
    copy.dispatchEvent(new MouseEvent("click", { button, ctrlKey, metaKey, shiftKey }));
  });
}

/** @param {Element} from @param {Element} to @param {string[]} names */
function copyAttributes(from, to, names) {
  for (const name of names) {
    const value = Element.prototype.getAttribute.call(from, name);
    if (value !== null) to.setAttribute(name, value);
  }
}

/** A copy is sent, so that what leaves is what was judged. False if the form opens no tab.
 * @param {HTMLFormElement} form @param {HTMLElement | null} submitter */
function holdForm(form, submitter) {
  // A field named "action" or "method" hides the form's property of that name.
  const setting = (/** @type {string} */ name) =>
    submitter?.getAttribute(`form${name}`) ?? Element.prototype.getAttribute.call(form, name);
  const [target, method] = [targetOf(setting("target")), setting("method")?.toUpperCase()];
  const url = URL.parse(setting("action") || document.URL, document.baseURI);
  if (form === replaying || !url || !isWeb(url.href) || method === "DIALOG" || !namesOtherWindow(target)) return false;
  const posts = method === "POST";
  const copy = Object.assign(document.createElement("form"), { action: url.href, target, hidden: true });
  Object.assign(copy, { method: posts ? "post" : "get", enctype: setting("enctype") ?? "" });
  copyAttributes(form, copy, ["rel", "accept-charset"]);
  const data = new FormData(form, submitter);
  const fields = [...data].map(([name, value]) => Object.assign(fieldFor(value), { name }));
  const body = String(bodyText(data));
  if (!posts) url.search = body;
  ask({ kind: "tab", method: posts ? "POST" : "GET", url: url.href, body: posts ? body : "" }, (verdict) => {
    if (verdict === "drop") return;
    copy.addEventListener("formdata", (event) => event.stopPropagation()); // The page has had its say.
    document.documentElement.append((replaying = copy));
    copy.append(...fields);
    HTMLFormElement.prototype.submit.call(copy);
    Element.prototype.remove.call(copy);
  });
  return true;
}

/** @param {FormDataEntryValue} value */
function fieldFor(value) {
  const field = document.createElement("input");
  if (typeof value === "string") return Object.assign(field, { type: "hidden", value });
  const chosen = new DataTransfer();
  if (value.name) chosen.items.add(value);
  return Object.assign(field, { type: "file", files: chosen.files });
}

/** @param {(...args: any[]) => Window | null} open @param {unknown} _ @param {any[]} args */
function holdWindow(open, _, args) {
  const [address = "", name, features = ""] = args;
  const url = (address && URL.parse(address, document.baseURI)?.href) || "";
  const target = String(name || "_blank");
  if (!actedRecently() || !isWeb(url) || !namesOtherWindow(target)) return open(...args);
  const subject = { kind: /** @type {const} */ ("tab"), method: "GET", url };
  if (/\bno(opener|referrer)\b(?!\s*=\s*(0|no|false))/i.test(features)) {
    ask(subject, (verdict) => void (verdict === "drop" || open(...args)));
    return null;
  }
  // The page needs its window at once. Any new window is blank until its first page arrives.
  const opened = open("", target, features);
  if (!opened) return null;
  ask(subject, (verdict) => {
    if (verdict !== "drop") opened.location.href = url;
    else if (isBlank(opened)) opened.close();
  });
  return opened;
}

/** @param {Window} other */
function isBlank(other) {
  try {
    return other.location.href === "about:blank";
  } catch {
    return false; // It shows another site.
  }
}

export function holdNewTabs() {
  const onClick = (/** @type {MouseEvent} */ event) => actedRecently() && beforeDefault(event, () => holdLink(event));
  for (const type of ["click", "auxclick"]) listenGlobally(type, onClick);
  const onSubmit = (/** @type {any} */ event) => {
    if (!event.isTrusted || !actedRecently()) return;
    const [form] = event.composedPath();
    beforeDefault(event, () => holdForm(form, event.submitter) && event.preventDefault());
  };
  listenGlobally("submit", onSubmit);
  // A submit event does not leave its shadow root.
  for (const type of ["click", "keydown"]) {
    listenGlobally(type, (event) => {
      if (!actedRecently()) return;
      for (const node of event.composedPath())
        if (node instanceof ShadowRoot) node.addEventListener("submit", onSubmit, true);
    });
  }
  intercept(Event.prototype, "stopImmediatePropagation", (run, event) => {
    run();
    if (lastWords.has(event)) queueMicrotask(() => event.eventPhase && lastWords.get(event)?.());
  });
  // The window hears nothing from a link that is not in the page.
  intercept(HTMLElement.prototype, "click", (run, element) => {
    if (!element.isConnected && actedRecently()) element.addEventListener("click", holdDetachedLink, { once: true });
    return run();
  });
  intercept(HTMLFormElement.prototype, "submit", (run, form) => {
    if (!(actedRecently() && form.isConnected && holdForm(form, null))) run();
  });
  intercept(window, "open", holdWindow);
}

/** @param {MouseEvent} event */
function holdDetachedLink(event) {
  if (!event.defaultPrevented) holdLink(event);
}
