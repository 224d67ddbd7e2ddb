// A page's main content as Markdown or plain text: its article if it is one, and otherwise all but its menus.
import { is, pageRoot, tidy } from "../dom.js";
import { bullet, markdownOf, partsOf, sameBlock, wordsOf } from "../read/lines.js";
import { elementLines, firstSeen, withinBudget } from "../read/outline.js";
import { walk } from "../read/walk.js";
import { frameMark, refresh } from "../watch/view.js";
import { articleIn } from "./article.js";
import { MESSAGE, PRICE, boilerplateOf } from "./boilerplate.js";
import { plainText } from "./cells.js";
import { newAncestry } from "./elements.js";

/** @typedef {import("../read/lines.js").Line} Line */

/** Choosing an article takes a walk of the whole page. A larger page is walked only as far as the budget. */
const MOST_ARTICLE_ELEMENTS = 12000;
const MOST_DECLARED_ELEMENTS = 50000;
const ARTICLE_TYPE = /^(?!Tech)\w*(Article|BlogPosting)$/;
const OTHER_TYPE = /^(DiscussionForumPosting|QAPage|SearchResultsPage|CollectionPage|TechArticle|JobPosting|Recipe)$/;
const ARTICLE_MARKS = ["[itemprop~=articleBody]", ".hentry,.h-entry", "article:has(h1):has(time[datetime])"];
/** Names of `meta` elements that give the day on which a text was published, or are meant for news services. */
const PUBLISHED =
  /pub(lish(ed)?|lication)?[-_.: ]?(date|time)|^(dc(terms)?\.)?(date|created|issued)\b|^news_keywords$/i;
const PAGE_EDGE = ":is(header,footer):not(:is(article,section,aside,main,dialog) *),[role=banner],[role=contentinfo]";

/** What the page tells search engines that it is. Many call every page an article, so any other word counts for more. */
function declaredKind() {
  const scripts = [...document.querySelectorAll('script[type="application/ld+json"]')];
  const types = [
    ...scripts.flatMap((el) => el.textContent.match(/(?<="@type"\s*:\s*\[?\s*")\w+/g) ?? []),
    ...[...document.querySelectorAll("[itemtype]")].map((el) => el.getAttribute("itemtype")?.split("/").at(-1) ?? ""),
  ];
  const shared = document.querySelector('meta[property="og:type"],meta[name="og:type"]')?.getAttribute("content") ?? "";
  if (types.some((type) => OTHER_TYPE.test(type)) || /product/i.test(shared)) return "other";
  if (types.some((type) => type.endsWith("NewsArticle"))) return "news";
  if (types.some((type) => ARTICLE_TYPE.test(type))) return "article";
  if (types.includes("Product")) return "other";
  const hasOne = (/** @type {string} */ selector) => document.querySelectorAll(selector).length === 1;
  const isPublished = [...document.querySelectorAll("meta")].some((el) =>
    PUBLISHED.test(el.name || (el.getAttribute("property") ?? "")),
  );
  return /article/i.test(shared) || isPublished || ARTICLE_MARKS.some(hasOne) ? "article" : "";
}

/** Leaves out the site's own menus, header and footer. A sidebar's text, a price and a message stay wherever they are.
 * @param {Line[]} lines @param {Element | null} main */
function withoutMenus(lines, main) {
  const ancestry = newAncestry();
  return lines.filter((line) => {
    const around = ancestry(line.owner);
    if (main && around.includes(main)) return true;
    if (around.some((el) => is(el, MESSAGE))) return true;
    const words = partsOf(line).filter(({ role, text }) => !role && /[\p{L}\d]/u.test(text));
    const hasControl = partsOf(line).some(({ role, state }) => role === "button" || state?.includes("= "));
    if (words.some(({ text }) => PRICE.test(text))) return true;
    if (around.some((el) => is(el, "nav,[role=navigation]"))) return false;
    const isInMenu = line.zone === "menu" || (line.kind !== "heading" && around.some((el) => is(el, PAGE_EDGE)));
    if (!main) return !isInMenu || words.length > 0 || hasControl;
    const beside = around.filter((el) => !ancestry(main).includes(el));
    if (beside.some((el) => is(el, PAGE_EDGE) || boilerplateOf(el) === "other"))
      return is(line.owner, "h1") && words.length > 0;
    return words.length > 0 || line.kind === "frame" || hasControl;
  });
}

const mainElement = () => firstSeen("main,[role=main]");

function mayBeArticle() {
  const count = document.getElementsByTagName("*").length;
  if (count <= MOST_ARTICLE_ELEMENTS) return true;
  return count <= MOST_DECLARED_ELEMENTS && ["news", "article"].includes(declaredKind());
}

/** `scope` says what was chosen, if that is less than the page. @param {Line[]} lines of the whole page */
export function mainContent(lines) {
  const declared = mayBeArticle() ? declaredKind() : "other";
  const article = declared !== "other" && articleIn(lines, declared);
  const chosen = article ? article.lines : withoutMenus(lines, mainElement());
  if (!chosen.length || chosen.length === lines.length) return { lines, scope: "" };
  return { lines: chosen, scope: article ? (article.hasComments ? "article without comments" : "article") : "main" };
}

/** Whether the line is a heading that the reply's title gives already. @param {Line} line */
function repeatsTitle(line) {
  const words = wordsOf(partsOf(line));
  return line.kind === "heading" && words !== "" && tidy(document.title).slice(0, 199).includes(words);
}

/** @param {Line[]} lines @param {number} i @param {boolean} first of a page */
function plainTextOf(lines, i, first) {
  const line = lines[i];
  const gap = first || sameBlock(lines[i - 1], line) ? "" : "\n";
  if (line.kind === "pre") return gap + partsOf(line).reduce((code, part) => code + part.text, "");
  const cells = line.cells.map((cell) => plainText(cell));
  if (line.kind === "row") return gap + cells.join("\t");
  return gap + (line.kind === "listitem" ? bullet(line) : "") + cells.filter(Boolean).join(" ");
}

export const LINE_WRITERS = { markdown: markdownOf, text: plainTextOf };

/** @param {keyof typeof LINE_WRITERS} form @param {number | null} ref @param {number} skip @param {number} budget */
export function content(form, ref, skip, budget) {
  refresh();
  const { lines: all, complete } = ref
    ? elementLines(ref, skip, budget, true)
    : walk(pageRoot(), {
        wholeFields: true,
        ...(skip || mayBeArticle() ? {} : { limit: budget, start: mainElement() }),
      });
  const { lines: chosen, scope } = ref ? { lines: all, scope: "" } : mainContent(all);
  const lines =
    scope.startsWith("article") && window === window.top && repeatsTitle(chosen[0]) ? chosen.slice(1) : chosen;
  /** @param {Line} line @param {number} i */
  const textOf = (line, i) => LINE_WRITERS[form](lines, i, i === skip) + frameMark(line);
  return { ...withinBudget({ lines, complete }, skip, budget, textOf), scope };
}
