// Which fields hold secrets, and masking the known ones before any text is cut short, compared or searched.
import { is, tidy } from "../dom.js";
import { secretSpans } from "../secrets/rules.js";
import { labelsOf } from "./names.js";

export const MASK = "••••";
const PASSWORD_NAME = /pass ?(word|wd|phrase|code)|pwd|\b(pass|pw|m?pin)( (\d+|input|field|confirm\w*))?$|\bpin number/;
const ABOUT_PASSWORDS = /\b(hint|length|min|max|policy|expir\w*|days|attempts|search|filter|boarding|count)\b/;
const PASSWORD_LABEL = /^((enter|your|current|old|new|confirm|repeat|master) )*(pass(word|phrase|code)|pin)$/;
const CARD_CODE_NAME = /(cv[vc]|\bcvn|\bcsc)\b|\bcard (security |verification )?code/;
const CARD_NAME = /\bcc ?num|\bcard ?(num|no\b)/;
const CODE_NAME = new RegExp(
  String.raw`\b([th]?otp|mfa|2 ?fa|\w*token|secret|pin ?code|(api|access|private|licen[cs]e|recovery) ?key|` +
    String.raw`(one time|verification|security|auth\w*|recovery|backup|sms|access|login) code)\b`,
);
const LONG_NUMBER = /\b[2-6](?:[ -]?\d){12,18}\b/g;
const CARD_NUMBER = /^(4\d|5[1-5]|2[2-7]|6[025]|3[04-8])\d{12,17}$/;
/** A field stays secret after a "show password" button has changed its type. @type {WeakSet<Element>} */
const secretFields = new WeakSet();
/** Such a button may also put a new field in its place. @type {Set<string>} */
const secretNames = new Set();
/** @type {WeakMap<Element, {key: string} & ReturnType<typeof meaningOf>>} */
const meanings = new WeakMap();

/** @param {Element | null} el @returns {el is HTMLInputElement} */
const isLineOfText = (el) => el instanceof HTMLInputElement && /^(text|password|tel|number|search)$/.test(el.type);

/** @param {string} name */
const spelledOut = (name) =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/(?<=[a-z])\d+|[^a-z\d]+/g, " ")
    .trim();

/** What a field's names say that it holds. @param {string[]} inCode @param {string[]} shown */
function meaningOf(inCode, shown) {
  const names = [...inCode, ...shown];
  const all = names.join(" | ");
  return {
    password:
      inCode.some((name) => PASSWORD_NAME.test(name) && !ABOUT_PASSWORDS.test(name)) ||
      shown.some((name) => PASSWORD_LABEL.test(name)),
    code: names.some((name) => CODE_NAME.test(name) && !/\b(name|label|description)\b/.test(name)),
    cardCode: CARD_CODE_NAME.test(all),
    securityCode: /\bsecurity (code|number)/.test(all),
    cardNumber: CARD_NAME.test(all),
    otherNumber: /\b(imei|order|tracking|serial|ref\w*|id)\b/.test(all),
  };
}

/** Every walk asks this of every field, so the answer is kept while the names stay the same. @param {Element} el */
function namedAs(el) {
  const inCode = ["name", "id", "autocomplete"].map((name) => el.getAttribute(name) ?? "");
  const shown = [el.getAttribute("aria-label"), el.getAttribute("placeholder"), labelsOf(el)[0]?.textContent];
  const key = [...inCode, ...shown].join("\0");
  let known = meanings.get(el);
  if (known?.key !== key) {
    const words = shown.flatMap((name) => (name ? [spelledOut(tidy(name.slice(0, 200)))] : []));
    meanings.set(el, (known = { key, ...meaningOf(inCode.map(spelledOut), words) }));
  }
  return known;
}

/** "Security code" means a card's only beside its number. @param {Element} el */
export function isCardCode(el) {
  const { cardCode, securityCode } = namedAs(el);
  if (cardCode || !securityCode) return cardCode;
  const inputs = /** @type {ParentNode} */ (el.getRootNode()).querySelectorAll("input");
  return [...inputs].some((each) => holdsCardNumber(each) || namedAs(each).cardNumber);
}

/** Whether the field holds a password, a PIN or a card's security code, and so is never read out.
 * @param {Element | null} el */
export function isSecret(el) {
  if (el && secretFields.has(el)) return true;
  if (!isLineOfText(el) && !(el instanceof HTMLInputElement && el.type === "hidden")) return false;
  const secret =
    el.type === "password" ||
    [el.name, el.id].some((name) => secretNames.has(name)) ||
    namedAs(el).password ||
    isCardCode(el) ||
    getComputedStyle(el).getPropertyValue("-webkit-text-security") !== "none";
  if (secret && el.isConnected) markSecret(el);
  return secret;
}

/** @param {Element} el */
export function markSecret(el) {
  secretFields.add(el);
  if (el instanceof HTMLInputElement && el.type === "password")
    for (const name of [el.name, el.id].filter(Boolean)) secretNames.add(name);
}

/** Whether the field holds a code, a key or a token, which the journal does not keep. @param {Element | null} el */
export function isCode(el) {
  if (!isLineOfText(el) && !(el instanceof HTMLTextAreaElement)) return false;
  return isCardCode(el) || namedAs(el).code;
}

/** @param {string} text */
function hasCheckDigit(text) {
  const digits = [...text.replace(/\D/g, "")].reverse().map(Number);
  const sum = digits.reduce((total, digit, i) => total + (i % 2 ? ((digit * 2) % 10) + Number(digit > 4) : digit), 0);
  return sum % 10 === 0;
}

/** Where the digits stand that `maskCards` would hide. @param {string} text */
export const cardSpans = (text) =>
  [...text.matchAll(LONG_NUMBER)].flatMap(({ 0: number, index }) =>
    hasCheckDigit(number) ? [[index, index + number.length - 4]] : [],
  );

/** @param {string} text */
export const maskCards = (text) =>
  text.replace(LONG_NUMBER, (number) => (hasCheckDigit(number) ? `${MASK} ${number.slice(-4)}` : number));

/** The digits that the agent typed into a field, which it may read back. @type {WeakMap<Element, string>} */
const agentsDigits = new WeakMap();

/** @param {Element} el @param {string} added */
export function noteAgentsDigits(el, added) {
  if (!isLineOfText(el)) return;
  const [digits, more] = [el.value, added].map((text) => text.replace(/\D/g, ""));
  if (digits === more || digits === agentsDigits.get(el) + more) agentsDigits.set(el, digits);
}

/** One in ten long numbers passes a card's check by chance, so the field's name counts too. @param {Element} el */
export function holdsCardNumber(el) {
  const digits = isLineOfText(el) && el.value.length < 30 ? el.value.replace(/[\s-]/g, "") : "";
  if (!/^\d{12,19}$/.test(digits) || digits === agentsDigits.get(el)) return false;
  const { cardNumber, otherNumber } = namedAs(el);
  return cardNumber || (CARD_NUMBER.test(digits) && hasCheckDigit(digits) && !otherNumber);
}

/** What may be read of a field that is not itself secret. @param {Element} el @param {string} value */
export const maskValue = (el, value) =>
  holdsCardNumber(el) ? `${MASK} ${value.replace(/\D/g, "").slice(-4)}` : maskSecrets(value, el);

/** @param {string} text @param {Element | null} el what shows the text */
export function maskSecrets(text, el = null) {
  let [masked, done] = ["", 0];
  for (const [start, end] of secretSpans(text, el)) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/** @param {Element} el */
export function drawDots(el) {
  if ((el instanceof HTMLElement || el instanceof SVGElement) && !is(el, "input[type=password]"))
    el.style.setProperty("-webkit-text-security", "disc", "important");
}
