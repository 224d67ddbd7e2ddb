// Runs in the page's own world around a read-only eval. It adds a side effect to each way of
// reading cookies, web storage or a password, so the browser stops the expression there. The page notices nothing.
/** `mirrored` says that a password also stands in a `value` attribute. Returns what undoes it all, or null if a
 * framework tracks a password field, and so has copies of its value that nothing here can trap.
 * @param {string[]} passwords @param {boolean} mirrored */
export function trapSecretReads(passwords, mirrored) {
  const isPassword = (/** @type {unknown} */ text) =>
    typeof text === "string" && passwords.some((each) => text.includes(each));
  const fields = [...document.querySelectorAll("input")].filter((each) => isPassword(each.value));
  if (fields.some((each) => Reflect.ownKeys(each).length)) return null;

  /** @type {[object, string, PropertyDescriptor][]} */
  const originals = [];
  /** @type {[object, string][]} */
  const added = [];
  const tripwire = { trips: 0 };
  const always = () => true;

  /** @param {object} owner @param {string} name @param {(native: Function) => Function} make */
  function replace(owner, name, make) {
    const original = Object.getOwnPropertyDescriptor(owner, name);
    if (!original) return;
    const part = original.get ? "get" : "value";
    Object.defineProperty(owner, name, { ...original, [part]: make(original[part]) });
    originals.push([owner, name, original]);
  }

  /** @param {object} owner @param {string[]} names @param {(result: unknown, args: unknown[]) => boolean} revealsSecret */
  function wrap(owner, names, revealsSecret) {
    /** @param {Function} native */
    const watched = (native) =>
      /** @this {unknown} @param {unknown[]} args */
      function (...args) {
        const result = Reflect.apply(native, this, args);
        if (revealsSecret(result, args)) tripwire.trips++;
        return result;
      };
    for (const name of names) replace(owner, name, watched);
  }

  // The browser cannot prove these common reads free of side effects, so replace them with equivalents that it can.
  function addPureEquivalents() {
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
    /** @param {Element} el @param {string} selector @returns {Element[] | null} null leaves it to the browser */
    function matching(el, selector) {
      if (typeof selector !== "string" || /:scope|&|\\/i.test(selector)) return null;
      let top = /** @type {Node} */ (el);
      while (top.parentNode) top = top.parentNode;
      return top instanceof Document ? [...Reflect.apply(querySelectorAll, top, [selector])] : null;
    }
    /** @param {Element | null} el @param {Element[]} all @returns {Element | null} */
    const nearest = (el, all) => (!el || all.includes(el) ? el : nearest(el.parentElement, all));
    /** @param {string} name @param {(el: Element, all: Element[]) => unknown} answer */
    const bySelector = (name, answer) =>
      replace(
        Element.prototype,
        name,
        (native) =>
          /** @this {Element} @param {string} selector */
          function (selector) {
            const all = matching(this, selector);
            return all ? answer(this, all) : Reflect.apply(native, this, [selector]);
          },
      );
    bySelector("closest", nearest);
    bySelector("matches", (el, all) => all.includes(el));
    replace(
      CSSStyleDeclaration.prototype,
      "getPropertyValue",
      (native) =>
        /** @this {any} @param {string} name */
        function (name) {
          const value = /^[a-z][a-z-]*$/.test(name) && this[name];
          return typeof value === "string" ? value : Reflect.apply(native, this, [name]);
        },
    );
    replace(Object, "fromEntries", (native) => (/** @type {Iterable<any>} */ entries) => {
      const [pairs, made] = [[...entries], /** @type {any} */ ({})];
      if (pairs.some((pair) => typeof pair[0] === "object" || pair[0] in made)) return native(pairs);
      for (const pair of pairs) made[pair[0]] = pair[1];
      return made;
    });
    replace(Document.prototype, "getElementById", () => byId);
    replace(DOMRectReadOnly.prototype, "toJSON", () => toJSON);
  }

  /** @param {object} owner @param {string} name @param {PropertyDescriptor} accessors */
  function add(owner, name, accessors) {
    if (name in owner) return;
    Object.defineProperty(owner, name, { ...accessors, configurable: true });
    added.push([owner, name]);
  }

  // The page may keep a reference to its storage, so trap each item with an accessor on the prototype.
  function trapStorageItems() {
    const { getItem, setItem } = Storage.prototype;
    for (const key of ["localStorage", "sessionStorage"].flatMap(keysIn)) {
      add(Storage.prototype, key, {
        get() {
          tripwire.trips++;
          return Reflect.apply(getItem, this, [key]) ?? undefined;
        },
        set(value) {
          Reflect.apply(setItem, this, [key, value]);
        },
      });
    }
  }

  /** @param {string} storage */
  function keysIn(storage) {
    try {
      return Object.keys(Reflect.get(window, storage));
    } catch {
      return []; // This frame may have none.
    }
  }

  // A page's async function would call a `then` after the side-effect check, so trap every way of computing one.
  function trapThenables() {
    add(Object.prototype, "then", {
      set(value) {
        tripwire.trips++;
        Object.defineProperty(this, "then", { value, writable: true, enumerable: true, configurable: true });
      },
    });
    wrap(Object, ["create", "groupBy"], always);
    wrap(JSON, ["parse"], (_, [text]) => typeof text !== "string" || /"then"\s*:|\\u00(74|68|65|6e)/i.test(text));
  }

  function trapReads() {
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

  function undo() {
    for (const each of added) Reflect.deleteProperty(...each);
    for (const each of originals.reverse()) Object.defineProperty(...each);
  }
  try {
    addPureEquivalents();
    trapStorageItems();
    trapThenables();
    trapReads();
    return undo;
  } catch {
    undo();
    return null;
  }
}
