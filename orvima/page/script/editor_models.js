// Runs in the page's own world, where a code editor keeps the lines that it has not drawn. Copying them would take the
// focus and the selection, so the common editors are asked. It only reads, and leaves no global.
(() => {
  /** @type {Record<string, (box: any) => string | undefined>} */
  const readers = {
    ".CodeMirror": (box) => box.CodeMirror?.getValue(),
    ".cm-content": (box) => (box.cmTile?.root ?? box.cmView?.rootView)?.view.state.doc.toString(),
    ".ace_editor": (box) => box.env?.editor.getValue(),
    ".monaco-editor": (box) =>
      Reflect.get(window, "monaco")
        ?.editor.getEditors?.()
        .find((/** @type {any} */ editor) => editor.getDomNode() === box)
        ?.getValue(),
  };
  addEventListener(
    "orvima-editor",
    (event) => {
      const [field] = event.composedPath();
      const box = field instanceof Element && field.closest(Object.keys(readers).join());
      if (!box) return;
      const text = Object.entries(readers).find(([selector]) => box.matches(selector))?.[1](box);
      if (typeof text === "string") dispatchEvent(new CustomEvent("orvima-editor-text", { detail: text }));
    },
    true,
  );
})();
