// A read-only eval in the bare world lacks the page's variables, and its result is true only if it reads none of them.
/** With no argument, in the page's own world, this lists the names that the page may have defined. Given that list in
 * the bare world, it adds a side effect to reading each one that is missing there, and returns what undoes that.
 * @param {{own: string[][], onNodes: string[]}} [names] */
export function pageNames(names) {
  const classes = [Object, Function, Array, String, Number, Date, Node, Element, HTMLElement, Document, NodeList];
  const objects = [window, document, navigator, history, location, screen, performance, Math, JSON];
  const owners = [...objects, ...classes.flatMap((each) => [each, each.prototype])];

  /** @param {ParentNode} root @param {Set<string>} found */
  function addNamesOnNodes(root, found) {
    for (const el of root.querySelectorAll("*")) {
      // A form and a list have their fields and options as properties, in every world.
      const isList = el instanceof HTMLFormElement || el instanceof HTMLSelectElement;
      for (const name of isList ? Object.keys(el) : Object.getOwnPropertyNames(el))
        if (!(isList && /^\d+$/.test(name))) found.add(name).add("toJSON");
      let owner = Object.getPrototypeOf(el);
      const isCustom = `${el.localName}`.includes("-") || Element.prototype.hasAttribute.call(el, "is");
      for (; isCustom && owner && owner !== HTMLElement.prototype; owner = Object.getPrototypeOf(owner))
        for (const name of Object.getOwnPropertyNames(owner)) found.add(name);
      if (el.shadowRoot instanceof ShadowRoot) addNamesOnNodes(el.shadowRoot, found);
    }
    return found;
  }
  if (!names)
    return {
      own: owners.map((each) => Object.getOwnPropertyNames(each)),
      onNodes: [...addNamesOnNodes(document, new Set())],
    };

  const tripwire = { trips: 0 };
  /** @type {(() => unknown)[]} */
  const undoSteps = [];
  /** @param {object} owner @param {string} name */
  function trap(owner, name) {
    if (Reflect.defineProperty(owner, name, { get: () => void tripwire.trips++, configurable: true }))
      undoSteps.push(() => Reflect.deleteProperty(owner, name));
  }
  // An element with an id is also a property of the window, but a variable of that name hides it.
  for (const [at, owner] of owners.entries())
    for (const name of names.own[at]) if (!Object.hasOwn(owner, name)) trap(owner, name);
  for (const name of names.onNodes) if (!(name in Element.prototype)) trap(Element.prototype, name);

  // These would list the properties of a node or a window without the page's.
  const listing =
    "keys values entries assign hasOwn getOwnPropertyNames getOwnPropertyDescriptor getOwnPropertyDescriptors";
  /** @type {[any, string][]} */
  const listers = [
    [Reflect, "ownKeys"],
    [Reflect, "has"],
    [Object.prototype, "hasOwnProperty"],
  ];
  for (const name of listing.split(" ")) listers.push([Object, name]);
  for (const [owner, name] of listers) {
    const native = owner[name];
    /** @this {unknown} @param {unknown[]} args */
    owner[name] = function (...args) {
      if ([this, ...args].some((each) => each instanceof EventTarget)) tripwire.trips++;
      return Reflect.apply(native, this, args);
    };
    undoSteps.push(() => (owner[name] = native));
  }
  return () => undoSteps.forEach((step) => step());
}
