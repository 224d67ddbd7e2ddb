// The order in which a flex or grid container draws its children, which need not be that of the markup.

/** @param {Node} node */
const cssOrder = (node) => (node instanceof Element ? Number(getComputedStyle(node).order) : 0);

/** @param {Node[]} children @param {CSSStyleDeclaration} style their parent's */
export function inLayoutOrder(children, style) {
  if (children.length < 2) return children;
  const { display } = style;
  const isFlex = display.endsWith("flex");
  if (!isFlex && !display.endsWith("grid")) return children;
  const ordered = children
    .map((node) => ({ node, order: cssOrder(node) }))
    .sort((one, other) => one.order - other.order)
    .map(({ node }) => node);
  return isFlex && style.flexDirection.endsWith("reverse") ? ordered.reverse() : ordered;
}
