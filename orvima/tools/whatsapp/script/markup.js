// All that is known of WhatsApp Web's markup; docs/whatsapp.md gives the sources. Its classes are hashed and its
// labels translated, so test ids, roles and icon names are used.

/** @param {string} id */
const testId = (id) => `[data-testid="${id}"]`;

export const MARKUP = {
  linkScreen: `[data-testid^="link_device_"], [data-ref] canvas`,

  // The list is virtual. Search results use the same rows for chats, contacts, headings and messages.
  list: "#pane-side",
  grid: '#pane-side [role="grid"]',
  // The test id ends in the row's index in the list, which may differ from its order in the document.
  row: '#pane-side [role="row"][data-testid^="list-item-"]',
  // A message that a search has found has neither of these.
  chatFrame: `${testId("cell-frame-container")}, ${testId("message-yourself-row")}`,
  rowTitle: `${testId("cell-frame-title")} span[title]`,
  rowTime: `${testId("cell-frame-primary-detail")}, ${testId("chat-list-timestamp")}`,
  rowPreview: `${testId("last-msg-status")}, ${testId("cell-frame-secondary")}`,
  rowUnread: testId("icon-unread-count"),
  search: `${testId("chat-list-search-container")} :is(input, [role="textbox"])`,
  // For a moment after typing, the old list stays, with its matches highlighted.
  highlight: testId("text-highlight"),
  noResults: '[data-testid^="search-no-chats-or-contacts"]',

  // A chat has no id anywhere in the page. Its title is all that tells it from another.
  title: `#main ${testId("conversation-info-header-chat-title")}`,
  history: `#main ${testId("conversation-panel-messages")}`,
  composer: '#main footer [contenteditable="true"]',
  footerButton: '#main footer :is(button, [role="button"])',
  sendIcons: ["wds-ic-send-filled", "send"],
  // The bar over the box while a reply is being written.
  replying: `#main footer ${testId("quoted-message")}`,

  message: '#main [data-testid^="conv-msg-"][data-id]',
  bubble: testId("msg-container"),
  notice: `${testId("msg-notification-container")}, ${testId("system_message")}`,
  // Its value is like "[13:45, 17.10.2026] Jane: ", in the account's locale.
  stampAttribute: "data-pre-plain-text",
  author: testId("author"),
  quote: testId("quoted-message"),
  text: '[data-testid~="selectable-text"], [data-testid~="image-caption"], .selectable-text',
  // The time and, on our own messages, the ticks.
  meta: testId("msg-meta"),
  // Only the first message of a run has a tail.
  ours: `[data-icon="tail-out"], ${testId("tail-out")}, ${testId("msg-meta")}[role="button"]`,
  failed: testId("fail-container"),
  // An icon's name is in a `data-icon` or an SVG's title. The single tick is the one called "delivered".
  sentIcons: ["wds-ic-delivered", "wds-ic-read", "msg-check", "msg-dblcheck", "msg-dblcheck-ack"],

  // Shown while the pointer is over a bubble.
  react: testId("reaction-entry-point"),
  // Each is labelled with its emoji. Ours has aria-pressed, and pressing that takes it back.
  reactionOption: '[data-testid^="reactions-option-"]',
};
