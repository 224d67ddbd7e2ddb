// An action compares the whole page, while an outline stops at its budget. So the rest of a long page is walked
// while the model reads the reply, and the first action finds it in the cache.
import { pageRoot } from "../dom.js";
import { walk } from "./walk.js";

/** A caller that needs no time to think has made its next call by then, and is not held up. */
const QUIET_MS = 250;
/** Each pass takes this much more of the page, so that the page and the driver get turns between them. */
const GROWTH = 1.5;
const FIRST_LIMIT = 30_000;
/** In characters of the outline. The passes must not keep a larger page busy for seconds. */
const MOST = 2_000_000;

let timer = 0;
/** How far the next pass goes, or 0 if there is none to make. */
let limit = 0;

function pass() {
  const { complete } = walk(pageRoot(), { limit });
  limit = complete || limit > MOST ? 0 : limit * GROWTH;
  if (limit) timer = setTimeout(pass);
}

/** @param {boolean} complete whether the walk that was just made reached the page's end */
export function noteWalk(complete) {
  limit = complete ? 0 : limit || FIRST_LIMIT;
}

export const pauseReadingAhead = () => clearTimeout(timer);

export function resumeReadingAhead() {
  clearTimeout(timer);
  if (limit) timer = setTimeout(pass, QUIET_MS);
}
