// Reports what the page copies, and pastes text. Neither reads the system's clipboard, which is the user's.
import { focused, pageRoot, within } from "../dom.js";
import { editorOf } from "../read/editors.js";
import { maskOwnSecrets } from "../secrets/contents.js";
import { enterCause, hearHook } from "../watch/causes.js";

const MOST_COPIED_CHARS = 1_000_000;
const PASTE_GUARD_MS = 15_000;
let pasteGuardTimer = 0;
/** Notes what the copy event under way would copy if it ended now. */
let noteCopy = () => {};
/** While the agent's key may paste: the only text that it is allowed to. @type {{own: string | null, refused: boolean} | null} */
let pasteGuard = null;

/** @param {string} whole empty for what is not text */
function reportCopy(whole) {
  const text = whole.slice(0, MOST_COPIED_CHARS);
  if (typeof orvimaCopied === "function") orvimaCopied(JSON.stringify({ text, shown: maskOwnSecrets(text) }));
}

function selectedText() {
  const el = focused();
  const isField = el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement;
  if (isField && el.type === "password") return ""; // The browser copies nothing from one.
  return (isField && el.value.slice(el.selectionStart ?? 0, el.selectionEnd ?? 0)) || String(getSelection());
}

/** The page's handlers may change the selection, give data of their own, or stop the event anywhere on its way.
 * @param {ClipboardEvent} event */
function onCopy(event) {
  if (!event.isTrusted || !event.clipboardData) return;
  const [data, path] = [event.clipboardData, event.composedPath()];
  let [selected, given] = ["", /** @type {string | null} */ (null)];
  const note = (noteCopy = () => {
    if (!event.eventPhase) return;
    selected = selectedText();
    given = data.types.length ? data.getData("text/plain") || data.getData("text/html") : null;
  });
  note();
  for (const each of path) each.addEventListener(event.type, note);
  const finish = () => {
    for (const each of path) each.removeEventListener(event.type, note);
    const text = event.defaultPrevented ? given : selected || null;
    if (text !== null) reportCopy(text);
  };
  scheduler.postTask(finish, { priority: "user-blocking" });
}

/** The system changes line ends, and the browser applies the page's styles. @param {string} text */
const withoutLayout = (text) => text.replace(/\s+/g, "").toLowerCase();

/** @param {ClipboardEvent} event */
function onPaste(event) {
  const data = event.clipboardData;
  if (!pasteGuard || !event.isTrusted || !data?.types.length) return;
  // A picture or a file has no text by which to tell the session's from the user's.
  const text = withoutLayout(data.getData("text/plain"));
  if (text && text === withoutLayout(pasteGuard.own ?? "")) return;
  pasteGuard.refused = true;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function listenForClipboard() {
  addEventListener("copy", onCopy, true);
  addEventListener("cut", onCopy, true);
  addEventListener("paste", onPaste, true);
}

hearHook("copied", (text) => reportCopy(String(text)));
hearHook("dataGiven", () => noteCopy());

/** @param {string | null} own what the session last copied */
export function guardPaste(own) {
  pasteGuard = { own, refused: false };
  clearTimeout(pasteGuardTimer);
  // In case the driver goes, and leaves the page to its user.
  pasteGuardTimer = setTimeout(endPasteGuard, PASTE_GUARD_MS);
}

/** Whether a paste was refused. */
export function endPasteGuard() {
  const refused = Boolean(pasteGuard?.refused);
  pasteGuard = null;
  return refused;
}

/** Give the focus a paste event, unless the focus has `strayed` from `el`. The page has `taken` the text if it has dealt
 * with it itself. @param {Element} el @param {string} text */
export function offerPaste(el, text) {
  const target = focused() ?? pageRoot();
  if (!within(editorOf(target), el) && !(target.matches("[contenteditable]") && within(el, target)))
    return { strayed: true };
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  enterCause("action");
  const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  return { strayed: false, taken: !target.dispatchEvent(event), oneLine: target instanceof HTMLInputElement };
}
