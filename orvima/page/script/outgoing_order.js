/** Pass an order of the driver's to the hook of `outgoing/main.js`.
 * @param {string} binding @param {unknown[]} order */
export function passOrder(binding, ...order) {
  return /** @type {any} */ (globalThis)[Symbol.for(binding)]?.(...order);
}
