// What the WhatsApp tools can ask of the page. None of it sends input.
import { MARKUP } from "./markup.js";
import { all, chats, conversation, placeOf, selectorOf, textOf } from "./reading.js";

export const api = {
  conversation,
  screen() {
    if (document.querySelector(MARKUP.list) || document.querySelector(MARKUP.search)) return "ready";
    return document.querySelector(MARKUP.linkScreen) ? "unlinked" : null;
  },
  sidebar() {
    const search = document.querySelector(MARKUP.search);
    const [found, last] = [chats(), Math.max(-1, ...all(MARKUP.row).map(placeOf))];
    const total = Number(document.querySelector(MARKUP.grid)?.getAttribute("aria-rowcount")) || Infinity;
    return {
      search: search && selectorOf(search),
      query: textOf(search),
      chats: found,
      // Search results list messages after chats, so no chat follows a message row.
      more: last + 1 < total && (found.at(-1)?.place ?? -1) >= last - 1,
      rows: all(MARKUP.row).length,
      noResults: Boolean(document.querySelector(MARKUP.noResults)),
    };
  },
  /** Scrolls to the top, or down to the last rendered row. Returns whether the list moved. @param {boolean} down */
  scrollList(down) {
    const list = document.querySelector(MARKUP.list);
    if (!list) return false;
    const before = list.scrollTop;
    const last = Math.max(0, ...all(MARKUP.row).map((row) => row.getBoundingClientRect().top));
    list.scrollTo({ top: down ? before + last - list.getBoundingClientRect().top : 0, behavior: "instant" });
    return list.scrollTop !== before;
  },
  /** Scrolls up a screen, or to the end. Returns whether the chat moved. @param {boolean} up */
  scrollHistory(up) {
    let pane = document.querySelector(MARKUP.message);
    while (pane && !(/auto|scroll/.test(getComputedStyle(pane).overflowY) && pane.scrollHeight > pane.clientHeight))
      pane = pane.parentElement;
    if (!pane) return false;
    const before = pane.scrollTop;
    pane.scrollTo({ top: up ? before - pane.clientHeight : pane.scrollHeight, behavior: "instant" });
    return pane.scrollTop !== before;
  },
  /** The controls for reacting to a message, which is brought into view. @param {string} id */
  reacting(id) {
    const message = all(MARKUP.message).find((el) => el.getAttribute("data-id") === id);
    const bubble = message?.querySelector(MARKUP.bubble);
    if (!bubble) message?.scrollIntoView({ block: "center" });
    const entry = (message?.closest('[role="row"]') ?? message)?.querySelector(MARKUP.react);
    const options = all(MARKUP.reactionOption).map((el) => ({
      emoji: el.ariaLabel ?? textOf(el),
      chosen: el.ariaPressed === "true",
      selector: selectorOf(el),
    }));
    return { bubble: bubble && selectorOf(bubble), entry: entry && selectorOf(entry), options };
  },
};
