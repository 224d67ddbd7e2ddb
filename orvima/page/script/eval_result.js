// Runs in the page's own world while the browser forbids side effects. Only text leaves it: asked to copy an object,
// the browser would run its getters with nothing forbidden.
/** Returns `value` as JSON, or null for a promise, which may still have side effects. @param {unknown} value */
export function evalResult(value) {
  if (value instanceof Promise) return null;
  if (value instanceof Element) value = value.localName + (value.id && `#${value.id}`);
  else if (value instanceof NodeList || value instanceof HTMLCollection) value = `${value.length} nodes`;
  else if (value instanceof Map || value instanceof Set) value = [...value];
  else if (value instanceof Error || value instanceof RegExp || value instanceof Function) value = `${value}`;
  try {
    return JSON.stringify(value) ?? "null";
  } catch {
    return '"an object that cannot be turned into JSON"';
  }
}
