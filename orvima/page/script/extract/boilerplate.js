// Recognises what surrounds a page's content, by the names that authors give such elements.
import { parentOf } from "../dom.js";
import { classNames, sameKind } from "./elements.js";

export const PRICE = /\p{Sc}\s?\d|\d\s?(\p{Sc}|USD|EUR|GBP|CHF|kr|zł)/u;
export const MESSAGE = "dialog,[role$=dialog],[role=alert],[role=status]";
const BOILERPLATE_TAG = /^(nav|footer|dialog)$/;
const BOILERPLATE_ROLE = /^(navigation|contentinfo|banner|search|menu|menubar|toolbar|dialog)$/;
const COMMENTS =
  / (comments?|commentlist|comentarios?|commentaires?|commenti|komm?entar[a-z]*|reacties|disqus|replies|respond|discussion) /;
const BOILERPLATE = new RegExp(
  ` (${[
    "nav|navbar|navigation|menu|breadcrumbs?|pagination|pager|prev|previous|footer|masthead|toolbar",
    "share|shares|sharing|sharedaddy|social|follow|newsletter|subscribe|subscription|signup|cta|promo",
    "ads?|advert|advertisement|advertising|sponsor|sponsored|dfp|outbrain|taboola",
    "related[a-z]*|relacionad[ao]s|correlati|recommended|recommendations?|recirc|popular|trending|teaser|readmore|read more|read next",
    "cookies?|consent|gdpr|popup|modal|nocontent|copyright",
  ].join("|")}) `,
);
/** Beside an article these are no part of it. In an app they may hold what matters most. */
const SIDE_MATTER =
  / (aside|complementary|sidebar|rail|byline|author|bio|meta|dateline|dates?|timestamp|attribution|tags|categories|(fig)?caption|credits?|gallery|slideshow|carousel|swiper|slick) /;
/** A manual's notes and footnotes are often marked up as asides. */
const NOTE =
  / (doc-)?(note|notice|admonition|callout|alert|warning|caution|danger|important|tip|hint|correction|footnotes?) /;
/** Classes such as `has-sidebar` and `tag-social` describe the element's content, and do not name the element. */
const DESCRIPTIVE = /^(tag|category|has|with|no|is|format)[-_]|[-_](has|with|no)[-_]/;
/** @type {WeakMap<Element, {names: string, kind: string}>} */
const boilerplateKinds = new WeakMap();

/** A section among others has its heading for an id, and a manual may well have one on cookies or menus.
 * @param {Element} el */
const isSection = (el) =>
  /^h[1-6]$/.test(el.localName) ||
  ((el.localName === "section" || classNames(el)[0] === "section") &&
    [el.previousElementSibling, el.nextElementSibling, parentOf(el)].some((other) => other && sameKind(el, other)));

/** "comments", "side", "other", or "" for an element that may be content. @param {Element} el */
export function boilerplateOf(el) {
  const names = `${el.getAttribute("class") ?? ""} ${isSection(el) ? "" : (el.getAttribute("id") ?? "")}`;
  let known = boilerplateKinds.get(el);
  if (known?.names !== names) boilerplateKinds.set(el, (known = { names, kind: kindByName(el, names) }));
  return known.kind;
}

/** @param {Element} el @param {string} names */
function kindByName(el, names) {
  const words = ` ${names
    .split(/\s+/)
    .filter((name) => !DESCRIPTIVE.test(name))
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^a-z]+/gi, " ")
    .toLowerCase()} `;
  const role = el.getAttribute("role") ?? "";
  if (COMMENTS.test(words)) return "comments";
  if (BOILERPLATE_TAG.test(el.localName) || BOILERPLATE_ROLE.test(role) || BOILERPLATE.test(words)) return "other";
  const named = `${words}${role} ${el.localName === "caption" ? "" : el.localName} `;
  return SIDE_MATTER.test(named) && !NOTE.test(named) ? "side" : "";
}
