// Numbers, times and addresses, as a person reads them.

/** @param {number} ms */
export function duration(ms) {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

/** @param {number} seconds */
export const countdown = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** @param {number} epoch */
export const timeOfDay = (epoch) => new Date(epoch * 1000).toLocaleTimeString();

/** @param {number} epoch */
export const moment = (epoch) => new Date(epoch * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** @param {number} value */
export const compact = (value) => value.toLocaleString([], { notation: "compact", maximumFractionDigits: 1 });

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} url */
export const hostOf = (url) => (URL.canParse(url) && new URL(url).host) || url;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} tool */
export const toolName = (tool) => capitalised(tool.replace(/^browse_/, "").replaceAll("_", " "));

/** The folder that a session's client runs in. One opened over HTTP has none of its own.
 * @param {import("./types.js").Session} session */
export const folderOf = ({ deletable, folder }) => (deletable ? "" : folder);

/** Whose cookies a session has, unless they are the shared ones. @param {import("./types.js").Session} session */
export const cookiesOf = ({ isolated, profile }) => (isolated ? "Isolated" : profile ? `Profile ${profile}` : "");
