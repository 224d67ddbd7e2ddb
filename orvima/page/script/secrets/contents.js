// Whether a document holds a secret where a script or a selector could read it a letter at a time.
import { Refusal, nativeProp, queryAll, shadowOf } from "../dom.js";
import { MASK, holdsCardNumber, isSecret, maskSecrets } from "../read/secrets.js";
import { renew } from "../watch/mutations.js";
import { agentsValueOf, isCodeText, isExposed, knowsUnseenSecret, secretSpans, setSecretRules } from "./rules.js";

/** These name things, and repeat nothing that was typed. */
const NAMING_ATTRIBUTE = /^(class|id|name|type|for|role|rel|style|autocomplete|d|aria-(describedby|labelledby))$/;
const COMPARISON = /\[\s*([^\]=]*?)\s*[\^$*~|]?=/g;

/** Every element and text node, in shadow roots too. @param {Node} root @returns {Generator<Element | Text>} */
export function* allNodes(root = document) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node; (node = /** @type {Element | Text | null} */ (walker.nextNode())); ) {
    yield node;
    const shadow = node instanceof Element && shadowOf(node);
    if (shadow) yield* allNodes(shadow);
  }
}

/** @param {Element} el @returns {Attr[]} */
export const attributesOf = (el) =>
  [...nativeProp(el, "attributes")].filter((each) => !NAMING_ATTRIBUTE.test(each.name));

/** @param {Element} el */
export const fieldValue = (el) => (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el.value : "");

/** What a script can learn of where the tab is and has been, and of what it has asked for. */
function addressesAndState() {
  const visited = Reflect.get(window, "navigation")?.entries() ?? [];
  const texts = [location.href, document.referrer, window.name, ...performance.getEntries().map((each) => each.name)];
  for (const entry of visited) texts.push(entry.url ?? "");
  try {
    texts.push(JSON.stringify(history.state));
  } catch {
    // It holds a cycle.
  }
  return texts;
}

/** @returns {string[]} */
export function storedValues() {
  try {
    return [localStorage, sessionStorage].flatMap((each) => Object.values(each));
  } catch {
    return []; // This frame may have no storage.
  }
}

/** Each text, with the element that shows it, and whether it is source.
 * @param {boolean} inSource whether to add scripts and addresses @returns {Generator<[string, Element | null, boolean]>} */
function* textsOfDocument(inSource) {
  for (const node of allNodes()) {
    if (node instanceof Element) {
      for (const text of [fieldValue(node), ...attributesOf(node).map((each) => each.value)])
        if (text) yield [text, node, false];
    } else if (!isCodeText(node) || (inSource && node.parentNode?.nodeName !== "STYLE"))
      yield [node.data, node.parentElement, isCodeText(node)];
  }
  if (inSource) for (const text of addressesAndState()) yield [text, null, true];
}

/** @param {boolean} inSource */
export const allText = (inSource) => Array.from(textsOfDocument(inSource), ([text]) => text).join("");

/** @param {string} text @param {Element | null} el */
export const hasUnseenSecret = (text, el = null, isSource = false) =>
  secretSpans(text, el, { unseenOnly: true, isSource }).length > 0;

/** Look at every text, so that each repeat is still known for one on a later page, or once the agent writes the word. */
export function noteRepeats() {
  if (knowsUnseenSecret()) for (const each of textsOfDocument(false)) hasUnseenSecret(...each);
}

/** @param {import("./rules.js").SecretRule[]} rules */
export function knowSecrets(rules) {
  if (isExposed() && rules.some((rule) => rule.guessed)) noteRepeats();
  const isFirst = !knowsUnseenSecret();
  setSecretRules(rules);
  if (isFirst && isExposed()) noteRepeats();
  if (document.documentElement) renew(document.documentElement);
}

const fieldsWithSecrets = () =>
  /** @type {HTMLInputElement[]} */ (queryAll("input")).filter((each) => isSecret(each) || holdsCardNumber(each));

/** Masks also what the document's secret fields hold, which the browser or the page may have filled in.
 * @param {string} text */
export function maskOwnSecrets(text) {
  for (const { value } of text ? fieldsWithSecrets() : []) {
    // A short one stands in other text by chance.
    if (value.length >= 6) text = text.replaceAll(value, MASK).replaceAll(JSON.stringify(value).slice(1, -1), MASK);
    else if (value && text.trim() === value) return MASK;
  }
  return maskSecrets(text);
}

/** What an evaluated expression must not read. If the page `repeats` a secret, no trap can keep it from that. */
export function secretsInPage() {
  const fields = fieldsWithSecrets();
  const values = fields.flatMap((each) => [each.value, each.defaultValue]).filter(Boolean);
  const mirrored = fields.some((each) => each.defaultValue);
  // Or the agent could type guesses at what the server filled in, and see which of them cannot be read.
  if (mirrored) values.push(...queryAll("input,textarea").map(agentsValueOf).filter(Boolean));
  const repeats = knowsUnseenSecret() && [...textsOfDocument(true)].some((each) => hasUnseenSecret(...each));
  return { origin, values, mirrored, repeats };
}

/** Refuse a selector that compares an attribute in which a secret stands, since it could try many values at once. @param {string} selector */
export function checkSelector(selector) {
  for (const [, written] of selector.matchAll(COMPARISON)) {
    const name = /^[\w-]+$/.test(written) ? written.toLowerCase() : "";
    const reveals = (/** @type {Element} */ el, /** @type {Attr} */ attribute) =>
      (!name || attribute.name === name) &&
      attribute.value &&
      (hasUnseenSecret(attribute.value, el) || (attribute.name === "value" && (isSecret(el) || holdsCardNumber(el))));
    if (name && name !== "value" && !knowsUnseenSecret()) continue;
    if (queryAll(name ? `[${CSS.escape(name)}]` : "*").some((el) => attributesOf(el).some((each) => reveals(el, each))))
      throw new Refusal("blocked", `A secret stands in an attribute that this selector compares. Use a ref.`);
  }
}
