// The yardstick for `browse_find`: one pass that gathers the visible text and controls. Returns its milliseconds.
(() => {
  const began = performance.now();
  const lines = [];
  const visit = (el) => {
    if (!el.checkVisibility({ visibilityProperty: true }) || getComputedStyle(el).display === "none") return;
    if (el.matches("a[href],button,input,select,textarea")) {
      lines.push(`${el.localName} "${el.getAttribute("aria-label") ?? el.textContent.trim()}"`);
      return;
    }
    for (const node of el.childNodes) {
      if (node instanceof Element) visit(node);
      else if (node.data.trim()) lines.push(node.data.replace(/\s+/g, " "));
    }
  };
  visit(document.body);
  return lines.join("\n").length && performance.now() - began;
})();
