// Passwords never leave the page: not as a field's value, nor where the page repeats them.
import { focused, pageRoot, queryAll } from "../dom.js";

const MASK = "••••";
/** A field stays secret after a "show password" button has changed its type. @type {WeakSet<Element>} */
const secretFields = new WeakSet();
/** @type {Map<Element, string>} */
const typedSecrets = new Map();

/** @param {Element} el */
export function isSecret(el) {
  if (!(el instanceof HTMLInputElement) || /^(checkbox|radio|button|submit|reset)$/.test(el.type)) return false;
  if (secretFields.has(el)) return true;
  const secret =
    el.type === "password" ||
    /password|cc-csc/.test(el.autocomplete) ||
    /passw(or)?d|pwd|passphrase/i.test(`${el.name} ${el.id}`) ||
    getComputedStyle(el).getPropertyValue("-webkit-text-security") !== "none";
  if (secret && el.isConnected) secretFields.add(el);
  return secret;
}

/** @param {Element} el */
export function hideValue(el) {
  if (el instanceof HTMLElement && !(el instanceof HTMLInputElement && el.type === "password"))
    el.style.setProperty("-webkit-text-security", "disc", "important");
}

/** The passwords that an evaluated expression must not read. */
export function passwordsInPage() {
  const fields = /** @type {HTMLInputElement[]} */ (queryAll("input").filter(isSecret));
  const values = [...fields.flatMap((each) => [each.value, each.defaultValue]), ...typedSecrets.values()];
  return { origin, values: values.filter(Boolean), mirrored: fields.some((each) => each.defaultValue) };
}

/** @param {string} text */
export function maskSecrets(text) {
  for (const secret of typedSecrets.values()) {
    text = text.replaceAll(secret, MASK).replaceAll(JSON.stringify(secret).slice(1, -1), MASK);
  }
  return text;
}

/** Records a typed password for masking. This runs before the page's listeners, so a match in the page is by chance:
 * masking it would give it away. @param {Event} event */
export function noteSecret(event) {
  const field = event.isTrusted ? focused() : null;
  if (!(field instanceof HTMLInputElement) || !isSecret(field) || !field.value) return;
  if (typedSecrets.get(field)?.startsWith(field.value)) return;
  if (field.value.length < 3 || pageRoot().innerText?.includes(field.value)) typedSecrets.delete(field);
  else typedSecrets.set(field, field.value);
}
