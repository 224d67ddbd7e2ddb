// Runs in the page's own world around one expression that may have no side effect. It gives one to each way of
// reading cookies, web storage or a password, so the browser stops the expression there. The page notices nothing.
/** `mirrored` says that a password also stands in a `value` attribute. Returns what undoes it all, or null if a
 * framework tracks a password field, and so has copies of its value that nothing here can cover.
 * @param {string[]} passwords @param {boolean} mirrored */
export function veil(passwords, mirrored) {
  const isPassword = (/** @type {unknown} */ text) =>
    typeof text === "string" && passwords.some((each) => text.includes(each));
  const fields = [...document.querySelectorAll("input")].filter((each) => isPassword(each.value));
  if (fields.some((each) => Reflect.ownKeys(each).length)) return null;

  /** @type {[object, string, PropertyDescriptor][]} */
  const originals = [];
  const tripwire = { trips: 0 };

  /** @param {object} owner @param {string} name @param {(native: Function) => Function} make */
  function replace(owner, name, make) {
    const original = Object.getOwnPropertyDescriptor(owner, name);
    if (!original) return;
    const part = original.get ? "get" : "value";
    Object.defineProperty(owner, name, { ...original, [part]: make(original[part]) });
    originals.push([owner, name, original]);
  }

  /** @param {object} owner @param {string[]} names @param {(result: unknown, args: unknown[]) => boolean} tells */
  function wrap(owner, names, tells) {
    /** @param {Function} native */
    const watched = (native) =>
      /** @this {unknown} @param {unknown[]} args */
      function (...args) {
        const result = Reflect.apply(native, this, args);
        if (tells(result, args)) tripwire.trips++;
        return result;
      };
    for (const name of names) replace(owner, name, watched);
  }

  // The browser cannot prove these everyday reads harmless, but can their equals.
  function standIn() {
    const { querySelectorAll } = Document.prototype;
    /** @this {Document} @param {unknown} id */
    function byId(id) {
      const all = [...Reflect.apply(querySelectorAll, this, ["[id]"])];
      return all.find((each) => each.getAttribute("id") === `${id}`) ?? null;
    }
    /** @this {DOMRectReadOnly} */
    function toJSON() {
      const { x, y, width, height, top, right, bottom, left } = this;
      return { x, y, width, height, top, right, bottom, left };
    }
    replace(Document.prototype, "getElementById", () => byId);
    replace(DOMRectReadOnly.prototype, "toJSON", () => toJSON);
  }

  function cover() {
    const always = () => true;
    // A consent manager puts a getter of its own in front of the browser's.
    for (let owner = document; owner; owner = Object.getPrototypeOf(owner)) wrap(owner, ["cookie"], always);
    wrap(window, ["localStorage", "sessionStorage", "cookieStore"], always);
    wrap(window, ["opener"], (other) => other !== null);
    wrap(Storage.prototype, ["getItem", "key"], always);
    if (passwords.length) {
      wrap(HTMLInputElement.prototype, ["value", "defaultValue"], isPassword);
      wrap(HTMLTextAreaElement.prototype, ["value"], isPassword);
      wrap(RadioNodeList.prototype, ["value"], isPassword);
      wrap(FormData.prototype, ["get", "getAll", "entries", "values", "forEach"], always);
    }
    if (mirrored) {
      // A selector can test an attribute a letter at a time.
      const probes = (/** @type {unknown} */ _, /** @type {unknown[]} */ [selector]) =>
        typeof selector !== "string" || /value|\\/i.test(selector);
      wrap(Element.prototype, ["getAttribute", "getAttributeNS"], isPassword);
      wrap(Attr.prototype, ["value"], isPassword);
      wrap(Node.prototype, ["nodeValue", "textContent"], isPassword);
      wrap(XMLSerializer.prototype, ["serializeToString"], always);
      wrap(Document.prototype, ["evaluate", "createExpression"], always);
      wrap(XPathEvaluator.prototype, ["evaluate", "createExpression"], always);
      for (const { prototype } of [Element, Document, DocumentFragment, ShadowRoot]) {
        wrap(prototype, ["innerHTML", "outerHTML", "getHTML"], (html) => `${html}`.includes(" value="));
        wrap(prototype, ["querySelector", "querySelectorAll", "matches", "webkitMatchesSelector", "closest"], probes);
      }
    }
  }

  const undo = () => originals.reverse().forEach((each) => Object.defineProperty(...each));
  try {
    standIn();
    cover();
    return undo;
  } catch {
    undo();
    return null;
  }
}
