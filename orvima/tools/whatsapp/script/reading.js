// What the page shows, as plain data.
import { MARKUP } from "./markup.js";

// Titles are wrapped in bidirectional text marks.
const INVISIBLE = /[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** A node's text. Emoji are images, and editor lines are paragraphs. @param {Node} node @returns {string} */
function rawText(node) {
  if (node instanceof HTMLImageElement) return node.alt;
  if (node instanceof HTMLInputElement) return node.value;
  if (node instanceof Text) return node.data;
  if (!(node instanceof HTMLElement)) return "";
  if (node.localName === "br") return node.nextSibling ? "\n" : "";
  const inner = [...node.childNodes].map(rawText).join("");
  return ["p", "li"].includes(node.localName) && node.nextSibling ? `${inner}\n` : inner;
}

/** @param {Element | null | undefined} el */
export const textOf = (el) => (el ? rawText(el).replace(INVISIBLE, "").trim() : "");

/** @param {Element | null} el */
const lineOf = (el) => (el?.getAttribute("title") || textOf(el)).replace(INVISIBLE, "").replace(/\s+/g, " ").trim();

/** @param {string} selector @param {ParentNode} root */
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

/** @param {Element} root @param {string[]} names */
const hasIcon = (root, names) =>
  all("[data-icon], svg title", root).some((el) => names.includes(el.getAttribute("data-icon") ?? el.textContent));

/** A selector for this element alone, which matches nothing once it shows another title. @param {Element} el */
export function selectorOf(el) {
  let selector = el.hasAttribute("title") ? `[title="${CSS.escape(el.getAttribute("title") ?? "")}"]` : "";
  for (let at = el; at.parentElement; at = at.parentElement)
    selector = ` > :nth-child(${[...at.parentElement.children].indexOf(at) + 1})${selector}`;
  return `:root${selector}`;
}

/** @param {Element} row */
export const placeOf = (row) => Number(row.getAttribute("data-testid")?.split("-").pop());

export function chats() {
  const rows = all(MARKUP.row).flatMap((row) => {
    const title = row.querySelector(MARKUP.rowTitle);
    if (!title || !row.querySelector(MARKUP.chatFrame)) return [];
    const unread = row.querySelector(MARKUP.rowUnread);
    return {
      place: placeOf(row),
      name: lineOf(title),
      time: textOf(row.querySelector(MARKUP.rowTime)),
      preview: lineOf(row.querySelector(MARKUP.rowPreview)),
      // A chat that was marked as unread has a badge with no number.
      unread: unread ? parseInt(textOf(unread)) || 1 : 0,
      highlighted: Boolean(row.querySelector(MARKUP.highlight)),
      selector: selectorOf(title),
    };
  });
  return rows.sort((a, b) => a.place - b.place);
}

/** @param {Element} message */
function messageOf(message) {
  /** @param {string} selector */
  const own = (selector) => all(selector, message).filter((el) => !el.closest(MARKUP.quote));
  const stamp = own(`[${MARKUP.stampAttribute}]`)[0]?.getAttribute(MARKUP.stampAttribute) ?? "";
  const [, time, sender] = /^\[(.*?)\] *(.*?): *$/s.exec(stamp.replace(INVISIBLE, "")) ?? [];
  const meta = own(MARKUP.meta)[0];
  const sent = Boolean(meta && hasIcon(meta, MARKUP.sentIcons));
  const notice = own(MARKUP.notice)[0];
  const beside = all("img[alt]", message.closest('[role="row"]') ?? message).filter(
    (el) => !el.closest(`${MARKUP.bubble}, ${MARKUP.notice}, ${MARKUP.reactionOption}`),
  );
  return {
    id: message.getAttribute("data-id"),
    // Rows far from the window are kept as empty shells.
    drawn: Boolean(notice || own(MARKUP.bubble).length),
    notice: Boolean(notice),
    ours: sent || own(MARKUP.ours).length > 0,
    sender: sender ?? textOf(own(MARKUP.author)[0]),
    time: time ?? textOf(meta),
    quote: textOf(message.querySelector(MARKUP.quote)),
    text: textOf(notice ?? own(MARKUP.text)[0]),
    sent,
    failed: own(MARKUP.failed).length > 0,
    reactions: beside.map(textOf).filter((each) => /^\p{Extended_Pictographic}/u.test(each)),
  };
}

export function conversation() {
  const composer = document.querySelector(MARKUP.composer);
  const send = all(MARKUP.footerButton).findLast((el) => hasIcon(el, MARKUP.sendIcons));
  return {
    send: send && selectorOf(send),
    title: lineOf(document.querySelector(MARKUP.title)),
    loaded: Boolean(document.querySelector(MARKUP.history)),
    composer: composer && selectorOf(composer),
    draft: textOf(composer),
    replying: Boolean(document.querySelector(MARKUP.replying)),
    messages: all(MARKUP.message).map(messageOf),
  };
}
