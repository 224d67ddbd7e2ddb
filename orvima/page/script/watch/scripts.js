// Scripts that have arrived and have yet to run. The browser compiles them on another thread, and until then
// neither the network nor the hook shows that work is still to come.
import { noteActivity } from "./causes.js";
import { onMutations } from "./mutations.js";

/** How long a script may take to run. One from `import()` has no element, so only a mutation shows that it has. */
const [WITH_ELEMENT_MS, WITHOUT_ELEMENT_MS] = [1000, 100];

/** When each address arrived. @type {Map<string, number>} */
const arrivedScripts = new Map();
/** The addresses that ran before their arrival was reported. @type {Set<string>} */
const earlyScripts = new Set();
/** @type {WeakSet<Element>} */
const knownScripts = new WeakSet();
let lastSignOfScript = 0;

const scriptElements = () => [...document.getElementsByTagName("script")];

/** @param {PerformanceEntryList} entries */
function noteArrivals(entries) {
  for (const { name, initiatorType, responseEnd } of /** @type {PerformanceResourceTiming[]} */ (entries)) {
    if (initiatorType !== "script" || earlyScripts.delete(name)) continue;
    if (responseEnd > lastSignOfScript || hasScriptElement(name)) arrivedScripts.set(name, performance.now());
  }
}

/** @param {string} url */
const hasScriptElement = (url) => scriptElements().some((script) => script.src === url);

/** @param {Event} event */
function noteScriptRun({ target }) {
  if (!(target instanceof HTMLScriptElement)) return;
  lastSignOfScript = performance.now();
  knownScripts.add(target);
  if (arrivedScripts.delete(target.src)) noteActivity();
  else earlyScripts.add(target.src);
}

const arrivalObserver = new PerformanceObserver((list) => noteArrivals(list.getEntries()));
arrivalObserver.observe({ type: "resource" });
for (const type of ["load", "error"]) document.addEventListener(type, noteScriptRun, true);
onMutations(() => (lastSignOfScript = performance.now()));

export function awaitsScript() {
  noteArrivals(arrivalObserver.takeRecords());
  // These need no request, so they have arrived once they are in the page.
  for (const script of scriptElements()) {
    if (knownScripts.has(script)) continue;
    knownScripts.add(script);
    if (/^(data|blob):/.test(script.src)) arrivedScripts.set(script.src, performance.now());
  }
  for (const [url, at] of arrivedScripts) {
    const age = performance.now() - at;
    const due = age < WITH_ELEMENT_MS && (hasScriptElement(url) || (age < WITHOUT_ELEMENT_MS && lastSignOfScript < at));
    if (!due) arrivedScripts.delete(url);
  }
  return arrivedScripts.size > 0;
}
