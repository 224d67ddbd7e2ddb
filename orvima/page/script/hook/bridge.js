// The hook leaves no global. It talks to the isolated world through one detached element, whose id says who
// caused the running task: "action", "aside" for its by-products, "other", or "" for not known.

// Kept from before the page's scripts run, since those may replace any of them.
export const { apply, construct, getOwnPropertyDescriptor } = Reflect;
export const { dispatchEvent, addEventListener } = EventTarget.prototype;
export const { then } = Promise.prototype;
export const { stringify } = JSON;
export const [Signal, Pointing, Detailed] = [Event, FocusEvent, CustomEvent];
export const now = performance.now.bind(performance);
export const postTask = scheduler.postTask.bind(scheduler);
export const delayed = setTimeout.bind(window);

export const bridge = document.createElement("i");

/** @param {string} type */
export const tell = (type) => apply(dispatchEvent, bridge, [new Signal(type)]);

/** @param {string} type @param {unknown} news */
export const send = (type, news) => apply(dispatchEvent, bridge, [new Detailed(type, { detail: stringify(news) })]);

/** @param {EventTarget} target @param {string} type @param {(event: any) => void} listener */
export const listen = (target, type, listener) => apply(addEventListener, target, [type, listener]);
