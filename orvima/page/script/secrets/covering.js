// Keeps secrets out of a picture. Fields draw dots, and text is painted over without changing the document.
import { is, queryAll } from "../dom.js";
import { MASK, cardSpans, drawDots, holdsCardNumber, isCode, isSecret } from "../read/secrets.js";
import { allNodes, attributesOf, fieldValue } from "./contents.js";
import { isCodeText, knowsUnseenSecret, maskedSpans, secretSpans } from "./rules.js";

const HIGHLIGHT = "orvima-secret";
const PAINT = `::highlight(${HIGHLIGHT}){color:gray;background-color:gray;text-shadow:none}`;
/** In case the driver goes before it has taken its picture. */
const MOST_COVERED_MS = 60_000;
const DRAWN_ATTRIBUTE = /^(placeholder|alt|label|value|data-.*)$/;
/** @type {(() => void)[]} */
let uncoverSteps = [];
let uncoverTimer = 0;
/** Pictures may overlap. */
let picturesUnderWay = 0;

/** Gives the start and end of each secret in a text, in order.
 * @typedef {(text: string, el: Element | null) => number[][]} SpanFinder */
/** @type {SpanFinder} */
const unseenSpans = (text, el) => secretSpans(text, el, { unseenOnly: true });

/** Finds what the journal does not keep: these secrets, and any card's number. @param {string[]} patterns
 * @returns {SpanFinder} */
function unkeptSpans(patterns) {
  return (text, el) => {
    const spans = patterns.flatMap((pattern) => maskedSpans(pattern, text));
    return [...unseenSpans(text, el), ...spans, ...cardSpans(text)].sort((one, other) => one[0] - other[0]);
  };
}

/** @param {Element} el */
export function showDots(el) {
  if (is(el, "input[type=password],input[type=hidden]") || !(el instanceof HTMLElement || el instanceof SVGElement))
    return;
  const [{ style }, property] = [el, "-webkit-text-security"];
  const [value, priority, styled] = [
    style.getPropertyValue(property),
    style.getPropertyPriority(property),
    el.hasAttribute("style"),
  ];
  drawDots(el);
  uncoverSteps.push(() => {
    style.setProperty(property, value, priority);
    if (!styled && el.getAttribute("style") === "") el.removeAttribute("style");
  });
}

/** The ranges of text in which a secret stands, also one that runs over several nodes.
 * @param {Text[]} nodes @param {SpanFinder} spansIn */
export function secretRanges(nodes, spansIn = unseenSpans) {
  /** @type {[Text, number, number][]} */
  const found = [];
  for (const node of nodes)
    for (const [start, end] of spansIn(node.data, node.parentElement)) found.push([node, start, end]);
  let [i, offset] = [0, 0];
  for (const [start, end] of spansIn(nodes.map((node) => node.data).join(""), null)) {
    while (offset + nodes[i].length <= start) offset += nodes[i++].length;
    if (end <= offset + nodes[i].length) continue;
    for (let [j, at] = [i, offset]; at < end; at += nodes[j++].length)
      found.push([nodes[j], Math.max(start - at, 0), Math.min(end - at, nodes[j].length)]);
  }
  return found.map(
    ([node, startOffset, endOffset]) =>
      new StaticRange({ startContainer: node, endContainer: node, startOffset, endOffset }),
  );
}

/** The text of each node that shows a secret or a part of one, with that masked. */
export function maskedNodes() {
  /** @type {Map<Node, string>} */
  const masked = new Map();
  if (!knowsUnseenSecret()) return masked;
  const texts = [...allNodes()].filter((node) => node instanceof Text).filter((node) => !isCodeText(node));
  // From the end, so that the earlier ranges of a node keep their places.
  const ranges = secretRanges(texts).sort((one, other) => other.startOffset - one.startOffset);
  let last = null;
  for (const range of ranges) {
    const { startContainer: node, startOffset, endOffset } = range;
    if (last?.startContainer === node && last.startOffset === startOffset) continue;
    const text = masked.get(node) ?? node.nodeValue ?? "";
    masked.set(node, text.slice(0, startOffset) + MASK + text.slice(endOffset));
    last = range;
  }
  return masked;
}

/** @param {StaticRange[]} ranges */
function paintOver(ranges) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(PAINT);
  for (const root of new Set(ranges.map((range) => /** @type {Document} */ (range.startContainer.getRootNode())))) {
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    uncoverSteps.push(() => (root.adoptedStyleSheets = root.adoptedStyleSheets.filter((each) => each !== sheet)));
  }
  CSS.highlights.set(HIGHLIGHT, new Highlight(...ranges));
  uncoverSteps.push(() => CSS.highlights.delete(HIGHLIGHT));
}

/** @param {SpanFinder} spansIn */
function coverRepeats(spansIn) {
  const texts = [];
  for (const node of allNodes()) {
    if (node instanceof Text) {
      if (!isCodeText(node)) texts.push(node);
      continue;
    }
    const drawn = attributesOf(node).flatMap(({ name, value }) => (DRAWN_ATTRIBUTE.test(name) ? [value] : []));
    // An attribute is drawn only by a field, or as the generated text of a small element.
    if (!node.firstElementChild && [fieldValue(node), ...drawn].some((text) => spansIn(text, node).length))
      showDots(node);
  }
  const ranges = secretRanges(texts, spansIn);
  if (ranges.length) paintOver(ranges);
  for (const parent of ranges.map((range) => range.startContainer.parentElement)) {
    // The browser paints no highlight in a list, and a selection is painted over one.
    if (parent && (is(parent, "option,svg *") || getSelection()?.containsNode(parent, true)))
      showDots(parent.closest("select") ?? parent);
  }
}

/** @param {string[] | null} patterns given for a picture that the journal keeps */
export function coverSecrets(patterns = null) {
  picturesUnderWay++;
  for (const el of queryAll("input")) if (fieldValue(el) && (isSecret(el) || holdsCardNumber(el))) showDots(el);
  for (const el of patterns ? queryAll("input,textarea") : []) if (fieldValue(el) && isCode(el)) showDots(el);
  if (patterns || knowsUnseenSecret()) coverRepeats(patterns ? unkeptSpans(patterns) : unseenSpans);
  clearTimeout(uncoverTimer);
  uncoverTimer = setTimeout(() => uncoverSecrets(true), MOST_COVERED_MS);
}

export function uncoverSecrets(atOnce = false) {
  picturesUnderWay = atOnce ? 0 : Math.max(picturesUnderWay - 1, 0);
  if (picturesUnderWay) return;
  clearTimeout(uncoverTimer);
  for (const step of uncoverSteps.reverse()) step();
  uncoverSteps = [];
}
