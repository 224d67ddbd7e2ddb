// Finds the lines of a page's one article: the densest prose (its core), widened to its body, under its heading.
// A page that is anything else has none. The weights are measured with `bench.articles`.
import { closest, is, parentOf } from "../dom.js";
import { partsOf } from "../read/lines.js";
import { MESSAGE, PRICE, boilerplateOf } from "./boilerplate.js";
import { classNames, sameKind, sameKindButForNumber, sharesMostClasses } from "./elements.js";
import { SHORTEST_PROSE, isLinkOnly, isLinkedTitle, isTopHeading, measurePassages, totalOf } from "./passages.js";
import { captionsIn, datedHeadline, looksPublic, teaserCards } from "./shapes.js";

/** @typedef {import("../read/lines.js").Line} Line */
/** @typedef {import("./passages.js").Passage} Passage */

/** In characters of prose: less than this does not widen the body. */
const LEAST_GAIN = 100;
const SHORTEST_ARTICLE = 200;
const SHORTEST_UNDECLARED = 500;
/** How far a price may stand above its button. */
const OFFER_LINES = 6;
const LONGEST_APPEAL = 300;
const APPEAL = /\b(sign up (for|to)|subscribe to|newsletter|follow (us|him|her)|join our|on (facebook|twitter))\b/i;
const FORM_FIELD = /^(textbox|combobox|spinbutton|checkbox|radio|switch|listbox|slider)$/;

/** @param {Element} el */
const isMainElement = (el) => is(el, "main,[role=main]");

/** @param {Passage} passage */
const isFrame = ({ line }) => line.kind === "frame";

/** Where the heading has an `article` element, the passages of others that link to a story of their own.
 * @param {Passage[]} passages */
function otherStories(passages) {
  const storyOf = (/** @type {Passage} */ { around }) => around.findLast((el) => el.localName === "article");
  const own = new Set(passages.filter(isTopHeading).map(storyOf));
  const hasText =
    totalOf(passages, (each) => (storyOf(each) && own.has(storyOf(each)) ? each.prose : 0)) >= SHORTEST_ARTICLE;
  const teasers = new Set(
    passages
      .filter(isLinkedTitle)
      .map(storyOf)
      .filter((story) => hasText && story && !own.has(story)),
  );
  return new Set(passages.filter((each) => teasers.has(storyOf(each))));
}

/** The element that directly holds the most prose. @param {Passage[]} passages @param {Set<Passage>} teasers */
function coreOf(passages, teasers) {
  // A wrapper of the whole page is often named after its sidebar.
  const wrappers = new Set(passages.filter(isTopHeading).flatMap(({ around }) => around));
  /** @type {Map<Element | null, number>} */
  const scores = new Map();
  for (const passage of passages) {
    const { prose, around, line, holder } = passage;
    if (!prose || teasers.has(passage)) continue;
    const kinds = around.map((el) => (wrappers.has(el) ? "" : boilerplateOf(el)));
    const trust = kinds.includes("comments") ? 0.02 : kinds.some(Boolean) ? 0.2 : 1;
    const score = prose * trust * (line.kind === "row" ? 0.3 : 1);
    scores.set(holder, (scores.get(holder) ?? 0) + score);
    scores.set(parentOf(holder), (scores.get(parentOf(holder)) ?? 0) + score * 0.4);
  }
  return [...scores].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Returns a test for passages in boilerplate. Elements whose names hold most of the core's prose are none, whatever
 * those names suggest. @param {Passage[]} passages @param {Element} core */
function boilerplateTest(passages, core) {
  const namesOf = (/** @type {Element} */ el) =>
    `${el.localName} ${el.getAttribute("class")} ${el.getAttribute("id")}`.replace(/\d+/g, "");
  const inCore = passages.filter(({ around }) => around.includes(core));
  /** @type {Map<string, number>} */
  const proseByNames = new Map();
  for (const { around, prose } of inCore)
    for (const names of new Set(around.filter(boilerplateOf).map(namesOf)))
      proseByNames.set(names, (proseByNames.get(names) ?? 0) + prose);
  const most = totalOf(inCore, ({ prose }) => prose) / 2;
  return (/** @type {Passage} */ { around }) =>
    around.some((el) => boilerplateOf(el) && (proseByNames.get(namesOf(el)) ?? 0) <= most);
}

/** Widens the core for as long as that adds more prose than anything else, since an article may come in pieces.
 * @param {Passage[]} passages those outside boilerplate @param {Element} core */
function bodyAround(passages, core) {
  /** @type {Map<Element, number>} */
  const gains = new Map();
  closest(core, (el) => void gains.set(el, 0));
  let least = LEAST_GAIN;
  for (const { around, holder, prose, size, linked, line } of passages) {
    const shared = around.find((el) => gains.has(el)) ?? core;
    const words = !linked && line.kind === "listitem" ? size : prose;
    const continues = classNames(core).length
      ? sameKind(holder, core) && sharesMostClasses(holder, core)
      : parentOf(holder) === parentOf(core);
    const isLoose = holder === shared && line.owner !== holder;
    const gain = words ? words * (continues ? 4 : isLoose ? 2 : 0.6) - linked : -linked - 15;
    if (shared === core) least += prose / 20;
    else gains.set(shared, (gains.get(shared) ?? 0) + gain);
  }
  let [body, best, sum] = [core, 0, 0];
  for (const [el, gain] of gains) if ((sum += gain) > best + least) [body, best] = [el, sum];
  return body;
}

/** Whether the core is in one of several posts or teasers, each with its own author, date or link.
 * @param {Passage[]} passages @param {Element} core */
function isOneOfSeveral(passages, core) {
  const isTwin = (/** @type {Element} */ el) =>
    sameKind(el, core) &&
    sameKindButForNumber(parentOf(el) ?? el, parentOf(core) ?? core) &&
    sharesMostClasses(el, core);
  const texts = passages.filter((each) => each.size && !isLinkOnly(each) && isTwin(each.holder));
  const twins = new Map(texts.map(({ holder, around }) => [holder, around.slice(around.indexOf(holder))]));
  /** How many twins each element holds. @type {Map<Element, number>} */
  const counts = new Map();
  for (const el of [...twins.values()].flat()) counts.set(el, (counts.get(el) ?? 0) + 1);
  /** @param {Element} twin */
  function signatures(twin) {
    const post = twins.get(twin)?.findLast((el) => counts.get(el) === 1);
    const own = passages.filter(({ around, size }) => size && post && around.includes(post));
    const start = own.findIndex((each) => each.holder === twin && (each.prose || each === own.at(-1)));
    const below = own.filter((each) => !each.prose && !each.around.includes(twin) && !isAtEdge(each));
    return [...own.slice(0, Math.max(start, 0)), ...below].filter(
      (each) => each.linked || /\d/.test(each.text) || boilerplateOf(each.line.owner),
    );
  }
  const ours = signatures(core);
  const others = ours.length ? [...twins.keys()].filter((twin) => twin !== core).slice(0, 20) : [];
  return others.flatMap(signatures).some((theirs) => ours.some(({ line }) => sameKind(line.owner, theirs.line.owner)));
}

/** The body without captions, links to other articles, the labels of widgets and the closing appeal to subscribe.
 * @param {Passage[]} body @param {Set<Passage>} captions */
function withoutInserts(body, captions) {
  const last = body.findLastIndex((each) => each.prose || (each.line.kind === "listitem" && !isLinkOnly(each)));
  return body.filter((each, at) => {
    const { line, text, size, linked, prose, holder } = each;
    if (captions.has(each)) return false;
    if (linked && at >= last - 2 && line.kind === "" && size < LONGEST_APPEAL && APPEAL.test(text)) return false;
    if (prose || isFrame(each) || line.kind === "row" || PRICE.test(text) || /^\s*(https?:|www\.)/.test(text))
      return true;
    if (body.slice(at + 1, at + 3).some((next) => !next.prose && PRICE.test(next.text))) return true;
    if (at > last && (line.kind === "heading" || isLinkOnly(each))) return false;
    if (line.kind) return true;
    return line.owner === holder
      ? !isLinkOnly(each) && /[\d.:!?。]/.test(text)
      : !(linked > 20 && linked >= 0.6 * size);
  });
}

/** The article's heading, and the summary under it.
 * @param {Passage[]} before @param {Set<Passage>} content */
function leadOf(before, content) {
  const title = before.findLastIndex(isTopHeading);
  const after = before
    .slice(title + 1)
    .filter((each) => content.has(each) && each.size >= SHORTEST_PROSE && !each.linked);
  return title < 0 ? [] : [before[title], ...after.slice(0, 1)];
}

/** @param {Passage} passage */
const isComment = ({ around }) => around.some((el) => boilerplateOf(el) === "comments");

/** @param {Passage} passage */
const isMessage = ({ line, around }) => line.kind === "alert" || around.some((el) => is(el, MESSAGE));

/** @param {Passage} passage */
const showsPrice = ({ text, prose, linked }) => !prose && !linked && PRICE.test(text);

/** Whether the page has nothing to offer but the body's prose.
 * @param {Passage[]} rest all but the body's content @param {Set<Passage>} content @param {number} prose of the body */
function isOnlyProse(rest, content, prose) {
  const others = rest.filter((each) => content.has(each));
  const fields = others.flatMap(({ line }) => partsOf(line)).filter(({ role }) => FORM_FIELD.test(role ?? ""));
  return (
    prose >= SHORTEST_UNDECLARED &&
    fields.length < 2 &&
    totalOf(others, ({ size }) => size) < prose / 2 &&
    !rest.some((each) => showsPrice(each) || (!isLinkOnly(each) && isComment(each)))
  );
}

/** @param {Passage} passage */
const isAtEdge = ({ around }) => around.some((el) => boilerplateOf(el) === "other");

/** Whether the page's main part is a list of links more than it is prose.
 * @param {Passage[]} rest all but the body's content @param {Set<Passage>} content @param {number} prose of the body */
function listsLinks(rest, content, prose) {
  const links = rest.filter((each) => content.has(each) && isLinkOnly(each) && each.around.some(isMainElement));
  return totalOf(links, ({ size }) => size) > prose;
}

/** Whether a price stands above a button, as on a product's page. @param {Passage[]} rest */
function hasOffer(rest) {
  const hasButton = (/** @type {Passage} */ { line }) => partsOf(line).some(({ role }) => role === "button");
  return rest.some(
    (each, at) => showsPrice(each) && !isAtEdge(each) && rest.slice(at, at + OFFER_LINES).some(hasButton),
  );
}

/** The element that holds the body with its dated headline, if it has one.
 * @param {Passage[]} passages @param {Element} core @param {Element} body */
function storyAround(passages, core, body) {
  const headline = datedHeadline(passages, core);
  return headline ? closest(body, (el) => headline.around.includes(el)) : null;
}

/** For a page that only looks like an article. It may be a report with its details and replies, so these stay.
 * @param {Passage[]} passages @param {Element} story @param {Element} body @param {Set<Passage>} inside */
function wholeStory(passages, story, body, inside) {
  const cards = teaserCards(passages, body);
  const isFact = (/** @type {Passage} */ each) => showsPrice(each) || each.line.kind === "row" || isFrame(each);
  const isOwn = (/** @type {Passage} */ each) => each.around.includes(story) && !cards.has(each);
  /** @param {Passage} each */
  const stays = (each) =>
    inside.has(each) ||
    isMessage(each) ||
    (isComment(each) ? !isLinkOnly(each) : !isAtEdge(each) && (isFact(each) || isOwn(each)));
  return { lines: passages.filter(stays).map(({ line }) => line), hasComments: false };
}

/** Null if the page is not one article.
 * @param {Line[]} lines @param {"news" | "article" | ""} declared what the page calls itself */
export function articleIn(lines, declared) {
  const passages = measurePassages(lines);
  const teasers = declared ? otherStories(passages) : new Set();
  const core = coreOf(passages, teasers);
  const own = passages.filter((each) => !teasers.has(each));
  if (!core || isOneOfSeveral(own, core)) return null;
  if (!declared && closest(core, (el) => boilerplateOf(el) === "comments")) return null;

  const isBoilerplate = boilerplateTest(passages, core);
  const content = new Set(own.filter((each) => (each.size || isFrame(each)) && !isBoilerplate(each)));
  const body = bodyAround([...content], core);
  const inside = [...content].filter(({ around }) => around.includes(body));
  const rest = passages.filter((each) => !content.has(each) || !each.around.includes(body));
  const prose = totalOf(inside, (each) => each.prose);
  if (prose < SHORTEST_ARTICLE) return null;

  const story = storyAround(passages, core, body);
  const isInStory = (/** @type {Passage} */ { around }) => !story || around.includes(story);
  const cards = declared && (story || declared === "news") ? teaserCards(passages, body) : new Set();
  const beside = rest.filter((each) => !cards.has(each) && (!declared || isInStory(each) || showsPrice(each)));
  if (listsLinks(beside, content, prose) || (declared !== "news" && hasOffer(rest))) return null;

  const isTagged = closest(core, (el) => el.localName === "article") !== null;
  const main = closest(core, isMainElement);
  // An app's page may have a long description, and its main part is then the better choice.
  if (!declared && ((main && !isTagged) || !isOnlyProse(rest, content, prose)))
    return story && looksPublic() ? wholeStory(passages, main ?? story, body, new Set(inside)) : null;

  const isMarked = declared || isTagged;
  const lead = inside.some(isTopHeading) ? [] : leadOf(passages.slice(0, passages.indexOf(inside[0])), content);
  // In a manual, a line that is only a link or a label is content.
  const isManual =
    !isMarked ||
    inside.some(({ line }) => line.kind === "pre") ||
    (!story && declared !== "news" && totalOf(inside.filter(isLinkOnly), ({ size }) => size) > prose);
  // Outside the news, a short text beside a picture may be a step or a warning.
  const captions = declared === "news" ? captionsIn(inside, core) : new Set();
  const kept = new Set([...lead, ...(isManual ? inside : withoutInserts(inside, captions))]);
  const texts = new Set(beside.filter((each) => content.has(each) && (isFrame(each) || !isLinkOnly(each))));
  // In doubt, other text stays too, since the body may be the wrong one.
  const inDoubt = !declared || totalOf([...texts], (each) => each.prose) > 0.75 * prose;
  /** @param {Passage} each */
  const stays = (each) =>
    kept.has(each) ||
    each.line.kind === "alert" ||
    (texts.has(each) && (inDoubt || showsPrice(each) || each.line.kind === "row")) ||
    (!declared && isMessage(each)) ||
    (!isMarked && !isLinkOnly(each) && !isAtEdge(each));
  return {
    lines: passages.filter(stays).map(({ line }) => line),
    hasComments: passages.some((each) => each.prose && !stays(each) && isComment(each)),
  };
}
