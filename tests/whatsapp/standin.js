// A stand-in for WhatsApp Web: its markup as publicly described, its virtual lists, its slow search, and its editor.
// It posts to /did whatever would reach another person.
import { registerPlainText } from "@lexical/plain-text";
import { $createParagraphNode, $createTextNode, $getRoot, KEY_ENTER_COMMAND, createEditor } from "lexical";

const { chats, ticks = true, swallows = false } = window.account;
const ROW = 72;
const QUICK = ["👍", "❤️", "😂", "😮", "😢", "🙏"];
const report = (...what) => fetch("/did", { method: "POST", body: JSON.stringify(what) });
const later = (ms, then) => setTimeout(then, ms);

function el(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made[name] = value;
    else made.setAttribute(name === "t" ? "data-testid" : name, value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

function icon(name) {
  const holder = el("span", {});
  holder.innerHTML = `<svg width="16" height="16"><title>${name}</title></svg>`;
  return holder;
}

const emoji = (alt) => el("img", { alt, width: 16, height: 16 });
const rich = (text) =>
  text.split(/(\p{Extended_Pictographic}\ufe0f?|\*[^*\n]+\*)/u).map((part, at) => {
    if (at % 2 === 0) return part;
    return part.startsWith("*") ? el("strong", {}, part.slice(1, -1)) : emoji(part);
  });

const grid = el("div", { role: "grid", style: "position: relative" });
const pane = el("div", { id: "pane-side", style: "height: 500px; overflow-y: auto", onscroll: () => drawList() }, grid);
const search = el("input", { role: "textbox", "aria-label": "Buscar", oninput: () => startSearch() });
let items = chats.map((chat) => ({ chat }));
let searching;

function rowOf({ chat, heading, hit }) {
  if (heading) return el("div", {}, heading);
  const marked = search.value && chat.name.toLowerCase().includes(search.value.toLowerCase());
  const name = el("span", marked ? { t: "text-highlight" } : {}, ...rich(chat.name));
  const preview = hit?.text ?? chat.messages.at(-1)?.text ?? "";
  return el(
    "div",
    { t: hit ? "found" : "cell-frame-container", onmousedown: () => later(60, () => open(chat)) },
    el("div", { t: "cell-frame-title" }, el("span", { title: `\u202a${chat.name}\u202c`, dir: "auto" }, name)),
    el("div", { t: "cell-frame-primary-detail" }, "09:30"),
    el("div", { t: "cell-frame-secondary" }, el("span", { title: preview }, preview.slice(0, 20))),
    chat.unread && el("span", { t: "icon-unread-count" }, String(chat.unread)),
  );
}

function drawList() {
  const first = Math.max(0, Math.floor(pane.scrollTop / ROW) - 2);
  const rows = items.slice(first, first + 14).map((item, at) => {
    const style = `position: absolute; width: 100%; height: ${ROW}px; overflow: hidden; top: ${(first + at) * ROW}px`;
    return el("div", { role: "row", t: `list-item-${first + at}`, style }, rowOf(item));
  });
  grid.style.height = `${Math.max(1, items.length) * ROW}px`;
  grid.ariaRowCount = items.length;
  grid.replaceChildren(...(items.length ? rows.reverse() : [el("div", { t: "search-no-chats-or-contacts" }, "Nada")]));
}

function startSearch() {
  const query = search.value.toLowerCase();
  const section = (heading, found) => (found.length ? [{ heading }, ...found] : []);
  const has = (text) => text?.toLowerCase().includes(query);
  clearTimeout(searching);
  items = [...(query ? [{ heading: "Chats" }] : []), ...chats.map((chat) => ({ chat }))];
  drawList();
  if (!query) return;
  searching = later(window.account.searchMs ?? 100, () => {
    const named = chats.filter((chat) => has(chat.name)).map((chat) => ({ chat }));
    const hits = chats.flatMap((chat) => chat.messages.filter((hit) => has(hit.text)).map((hit) => ({ chat, hit })));
    items = [...section("Chats", named), ...section("Mensajes", hits)];
    pane.scrollTop = 0;
    drawList();
  });
}

function trayOf(chat, message, redraw) {
  const options = QUICK.map((each, at) => {
    const onclick = () => {
      message.mine = message.mine === each ? null : each;
      report("react", chat.name, message.id, message.mine);
      tray.remove();
      redraw();
    };
    const state = { "aria-label": each, "aria-pressed": message.mine === each };
    return el("button", { t: `reactions-option-${at}`, ...state, onclick }, emoji(each));
  });
  const onkeydown = (event) => event.key === "Escape" && tray.remove();
  const tray = el("div", { style: "position: fixed; top: 0; right: 0; background: white", onkeydown }, ...options);
  return tray;
}

function messageRow(chat, message, redraw) {
  const { id, from, text, notice, quote, out, tick = "wds-ic-read" } = message;
  const cell = el("div", { t: `conv-msg-${id}`, "data-id": id });
  const row = el("div", { role: "row", style: "min-height: 60px; display: flex" }, cell);
  if (notice) return (cell.append(el("div", { t: "msg-notification-container" }, notice)), row);
  const words = (said) => el("span", { t: "selectable-text" }, el("span", {}, ...rich(said)));
  const stamp = { "data-pre-plain-text": `[09:30, 2/1/2027] ${out ? "Yo" : (from ?? chat.name)}: ` };
  const bubble = el(
    "div",
    { t: "msg-container", style: "white-space: pre-wrap" },
    text ? el("div", stamp, quote && el("div", { t: "quoted-message" }, words(quote)), words(text)) : emoji("Foto"),
    el("div", { t: "msg-meta", ...(out && { role: "button" }) }, "09:30", out && icon(tick)),
  );
  const onclick = () => document.body.append(trayOf(chat, message, redraw));
  const entry = el("button", { t: "reaction-entry-point", "aria-label": "Reaccionar", onclick }, "☺");
  cell.append(bubble, el("div", {}, ...[message.theirs, message.mine].filter(Boolean).map(emoji)));
  bubble.onmouseenter = () => cell.append(entry);
  row.onmouseleave = () => entry.remove();
  return row;
}

function footerOf(chat, redraw) {
  const box = el("div", { contenteditable: "true", role: "textbox", style: "white-space: pre-wrap; flex: 1" });
  const button = el("button", { "aria-label": "Enviar", onclick: () => send() });
  const editor = createEditor({ onError: reportError });
  const write = (text) =>
    editor.update(() =>
      $getRoot()
        .clear()
        .append($createParagraphNode().append($createTextNode(text))),
    );
  function send() {
    const message = { id: crypto.randomUUID(), out: true, text: chat.draft.trim(), tick: "ic-clock" };
    report("send", chat.name, message.text);
    write("");
    if (swallows) return;
    chat.messages.push(message);
    redraw(true);
    if (ticks) later(200, () => ((message.tick = "wds-ic-delivered"), redraw()));
  }
  editor.setRootElement(box);
  registerPlainText(editor);
  editor.registerCommand(KEY_ENTER_COMMAND, (event) => !event.shiftKey && (event.preventDefault(), send(), true), 4);
  editor.registerTextContentListener((text) => {
    chat.draft = text;
    if (text && chat.leftFor) later(0, () => open(chats.find((each) => each.name === chat.leftFor)));
    if (text.includes(":)")) write(text.replace(":)", "🙂"));
    button.replaceChildren(icon(text ? "wds-ic-send-filled" : "mic-outlined"));
  });
  write(chat.draft ?? "");
  return el("footer", { style: "display: flex" }, box, button);
}

function open(chat) {
  if (chat.unread) report("seen", chat.name);
  chat.unread = 0;
  let loaded = 15;
  const history = el("div", { t: "conversation-panel-messages", style: "height: 400px; overflow-y: auto" });
  function redraw(toEnd) {
    const fromEnd = toEnd ? 0 : history.scrollHeight - history.scrollTop;
    if (toEnd) loaded += 1;
    history.replaceChildren(...chat.messages.slice(-loaded).map((message) => messageRow(chat, message, redraw)));
    history.scrollTop = history.scrollHeight - fromEnd;
  }
  history.onscroll = () => {
    if (!history.scrollTop && loaded < chat.messages.length) later(100, () => ((loaded += 15), redraw()));
  };
  const header = el("header", {}, el("span", { t: "conversation-info-header-chat-title" }, ...rich(chat.name)));
  document.querySelector("#main")?.remove();
  document.body.append(
    el("div", { id: "main", style: "flex: 1" }, header, history, !chat.closed && footerOf(chat, redraw)),
  );
  redraw(true);
}

document.body.style.display = "flex";
document.body.append(
  el("div", { style: "width: 300px" }, el("div", { t: "chat-list-search-container" }, search), pane),
);
drawList();
