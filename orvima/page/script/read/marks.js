// State that a page gives only to its style sheet, in a class or a data attribute.

const STATES = "unread|unseen|selected|current|active|flagged|starred|checked|completed";
const SOME_STATE = new RegExp(STATES, "i");
// What CSS modules add to a class, as in `Tabs_active__x1Yz2` and `_active_1k2j3_14`.
const MODULE_HASH = /(?:__(?=[\w-]*[A-Z\d])[\w-]{5,6}|_[a-z\d]{5}_\d+)$/;
// In `text-current`, the word is a colour.
const CLASS_STATE = new RegExp(
  `(?:^|[_-])(?<!(?:^|[_-])(?:un|not?|de|in|has)-|^(?:text|bg|border|fill|stroke)-)(${STATES})$`,
);
const DATA_STATE = new RegExp(`^data-(?:state=(on|${STATES})|(${STATES})=true|(selected|checked|current|unread)=)$`);

/** @param {Element} el @returns {string[]} */
export function classStates(el) {
  const names = el.getAttribute("class") ?? "";
  if (!SOME_STATE.test(names)) return [];
  return names.split(/\s+/).flatMap((name) => {
    const words = name.replace(MODULE_HASH, "").replace(/(?<=[a-z])(?=[A-Z])/g, "-");
    return CLASS_STATE.exec(words.toLowerCase())?.[1] ?? [];
  });
}

/** @param {Element} el @param {string[]} attributes the names of its attributes */
export function styledStates(el, attributes) {
  const states = classStates(el);
  for (const name of attributes) {
    if (name !== "data-state" && !(name.startsWith("data-") && SOME_STATE.test(name))) continue;
    const state = DATA_STATE.exec(`${name}=${el.getAttribute(name)}`)?.findLast(Boolean);
    if (state) states.push(state === "on" ? "selected" : state);
  }
  return states;
}
