// Wraps the page's own functions, and keeps what is needed to put them back.
import { addEventListener, apply, construct, getOwnPropertyDescriptor } from "./bridge.js";

/** @type {(() => void)[]} */
export const undo = [];
/** The undo keeps any later patch by the page. @param {any} owner @param {string} name @param {unknown} ours */
function replace(owner, name, ours) {
  const native = owner[name];
  owner[name] = ours;
  undo[undo.length] = () => owner[name] === ours && (owner[name] = native);
}

/** @param {any} owner @param {string} name @param {(native: any, self: any, args: any[]) => any} body */
export function wrap(owner, name, body) {
  if (getOwnPropertyDescriptor(owner, name)) replace(owner, name, new Proxy(owner[name], { apply: body }));
}

/** Listen from construction, so as to run before the page's own listeners.
 * @param {string} name @param {(made: any) => void} prepare */
export function onMade(name, prepare) {
  const global = /** @type {any} */ (window);
  const made = new Proxy(global[name], {
    construct(native, args, target) {
      const instance = construct(native, args, target);
      prepare(instance);
      return instance;
    },
  });
  replace(global[name].prototype, "constructor", made);
  replace(global, name, made);
}

/** @param {EventTarget} target @param {string} types @param {(event: any) => void} listener */
export function hear(target, types, listener) {
  for (const type of types.split(" ")) {
    apply(addEventListener, target, [type, listener, true]);
    undo[undo.length] = () => target.removeEventListener(type, listener, true);
  }
}
