"""Pages around real editors. Each starts with the text `START`, and `model()` gives what the editor holds."""

import json
import shutil
import subprocess
from functools import cache

from tests.support.packages import npm_packages

LIGHT = (
    "@codemirror/lang-python@6.2.1",
    "@xterm/addon-webgl@0.19.0",
    "@xterm/xterm@6.0.0",
    "codemirror5@npm:codemirror@5.65.21",
    "codemirror@6.0.2",
    "esbuild@0.28.2",
    "imask@7.6.1",
    "tinymce@8.11.1",
)
HEAVY = (
    "@lexical/history@0.53.0",
    "@lexical/rich-text@0.53.0",
    "@tiptap/core@3.35.4",
    "@tiptap/starter-kit@3.35.4",
    "ace-builds@1.45.2",
    "ckeditor5@49.2.0",
    "esbuild@0.28.2",
    "lexical@0.53.0",
    "monaco-editor@0.58.0",
    "monaco-textarea@npm:monaco-editor@0.52.2",
    "react-dom@18.3.1",
    "react-select@5.10.2",
    "react@18.3.1",
    "slate-dom@0.119.0",
    "slate-react@0.119.0",
    "slate@0.118.1",
    "tom-select@2.7.0",
)


@cache
def bundled(pins, source):
    """A module with all that it imports, as a page's script."""
    folder = npm_packages(pins)
    command = [shutil.which("node"), folder / "esbuild/bin/esbuild", "--bundle", "--minify", "--log-level=error"]
    script = subprocess.run(command, input=source, cwd=folder.parent, capture_output=True, encoding="utf-8", check=True)
    return "<script>" + script.stdout.replace("<!--", "\\x3c!--") + "</script>"


def _monaco(package, is_global=True):
    # An app that bundles Monaco leaves no global through which its text could be asked for.
    return f"""<link rel=stylesheet href="/npm/{package}/min/vs/editor/editor.main.css">
    <script src="/npm/{package}/min/vs/loader.js"></script><script>
    require.config({{paths: {{vs: "/npm/{package}/min/vs"}}}});
    require(["vs/editor/editor.main"], () => {{
      const editor = monaco.editor.create(box, {{value: START, language: "python"}});
      window.model = () => editor.getValue();
      if (!{json.dumps(is_global)}) window.monaco = undefined;
    }})</script>"""


_CODEMIRROR_6 = """
import {EditorView, basicSetup} from "codemirror";
import {python} from "@codemirror/lang-python";
const size = EditorView.theme({"&": {height: "200px"}});
const view = new EditorView({doc: START, parent: box, extensions: [basicSetup, python(), size]});
window.model = () => view.state.doc.toString();"""
_CODEMIRROR_5 = """<link rel=stylesheet href="/npm/codemirror5/lib/codemirror.css">
<style>.CodeMirror {height: 200px}</style><script src="/npm/codemirror5/lib/codemirror.js"></script>
<script src="/npm/codemirror5/mode/python/python.js"></script>
<script src="/npm/codemirror5/addon/edit/closebrackets.js"></script><script>
const editor = CodeMirror(box, {value: START, lineNumbers: true, autoCloseBrackets: true, readOnly: window.LOCKED});
const model = () => editor.getValue()</script>"""
_ACE = """<script src="/npm/ace-builds/src-min/ace.js"></script><script>
const editor = ace.edit(box, {value: START, mode: "ace/mode/python"});
const model = () => editor.getValue()</script>"""
_HIDE_LIBRARY = "<script>delete box.env; delete box.firstChild.CodeMirror</script>"
CODE = {
    "codemirror 5": (LIGHT, lambda: _CODEMIRROR_5),
    "codemirror 6": (LIGHT, lambda: bundled(LIGHT, _CODEMIRROR_6)),
    "unknown library": (LIGHT, lambda: _CODEMIRROR_5 + _HIDE_LIBRARY),
    "ace": (HEAVY, lambda: _ACE),
    "monaco": (HEAVY, lambda: _monaco("monaco-editor")),
    "monaco, bundled": (HEAVY, lambda: _monaco("monaco-editor", is_global=False)),
    "monaco with a textarea": (HEAVY, lambda: _monaco("monaco-textarea")),
    "monaco with a textarea, bundled": (HEAVY, lambda: _monaco("monaco-textarea", is_global=False)),
}

_TINYMCE = """<script src="/npm/tinymce/tinymce.min.js"></script><script>
box.innerHTML = START;
tinymce.init({target: box, license_key: "gpl", menubar: false, toolbar: false, statusbar: false, height: 200});
const model = () => tinymce.activeEditor.getContent({entity_encoding: "raw"})</script>"""
_TIPTAP = """
import {Editor} from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
const editor = new Editor({element: box, extensions: [StarterKit], content: START});
window.model = () => editor.getHTML();"""
_LEXICAL = """
import {createEditor, $getRoot} from "lexical";
import {registerRichText} from "@lexical/rich-text";
import {createEmptyHistoryState, registerHistory} from "@lexical/history";
import {$generateHtmlFromNodes, $generateNodesFromDOM} from "@lexical/html";
const editor = createEditor({onError: console.error});
box.contentEditable = true;
editor.setRootElement(box);
registerRichText(editor);
registerHistory(editor, createEmptyHistoryState(), 300);
editor.update(() => $getRoot().append(...$generateNodesFromDOM(editor, new DOMParser().parseFromString(START, "text/html"))));
window.model = () => editor.read(() => $generateHtmlFromNodes(editor));"""
_SLATE = """
import {createElement as h} from "react";
import {createRoot} from "react-dom/client";
import {createEditor} from "slate";
import {Editable, Slate, withReact} from "slate-react";
const editor = withReact(createEditor());
const initialValue = [...new DOMParser().parseFromString(START, "text/html").body.children].map((p) => (
  {children: [...p.childNodes].map((node) => ({text: node.textContent, bold: node.nodeType === 1}))}));
createRoot(box).render(h(Slate, {editor, initialValue}, h(Editable)));
const leaf = ({text, bold}) => (bold ? `<strong>${text}</strong>` : text).replace("<b>", "&lt;b>");
window.model = () => editor.children.map((p) => `<p>${p.children.map(leaf).join("")}</p>`).join("");"""
_CKEDITOR = """<link rel=stylesheet href="/npm/ckeditor5/dist/browser/ckeditor5.css">
<script src="/npm/ckeditor5/dist/browser/ckeditor5.umd.js"></script><script>
const {ClassicEditor, Essentials, Paragraph, Bold} = CKEDITOR;
box.innerHTML = START;
ClassicEditor.create({attachTo: box, licenseKey: "GPL", plugins: [Essentials, Paragraph, Bold]})
  .then((editor) => (window.model = () => editor.getData()))</script>"""
RICH = {
    "tinymce": (LIGHT, lambda: _TINYMCE),
    "tiptap": (HEAVY, lambda: bundled(HEAVY, _TIPTAP)),
    "lexical": (HEAVY, lambda: bundled(HEAVY, _LEXICAL)),
    "slate": (HEAVY, lambda: bundled(HEAVY, _SLATE)),
    "ckeditor": (HEAVY, lambda: _CKEDITOR),
}

# The shell answers from an interval, as output comes from a server: with nothing that ties it to the key.
_XTERM = """<link rel=stylesheet href="/npm/@xterm/xterm/css/xterm.css">
<script src="/npm/@xterm/xterm/lib/xterm.js"></script><script src="/npm/@xterm/addon-webgl/lib/addon-webgl.js"></script>
<script>
const terminal = new Terminal({rows: 10, cols: 60}), ran = [], waiting = [];
terminal.open(box);
if (PAINTED) terminal.loadAddon(new WebglAddon.WebglAddon());
terminal.write("$ ");
setInterval(() => waiting.length && terminal.write(waiting.shift()), 20);
let line = "";
terminal.onData((data) => [...data].forEach((key) => {
  if (key === "\\x7f") return line && ((line = line.slice(0, -1)), terminal.write("\\b \\b"));
  if (key !== "\\r") return terminal.write(key), (line += key);
  const count = Number(/^seq (\\d+)/.exec(line)?.[1] ?? 0);
  waiting.push("\\r\\n", count ? Array.from({length: count}, (_, i) => `number ${i + 1}.\\r\\n`).join("") : `ran ${line.length}\\r\\n`, "$ ");
  ran.push(line);
  line = "";
}));
const model = () => ran</script>"""
TERMINALS = {
    "rows": (LIGHT, lambda: _XTERM.replace("PAINTED", "false")),
    "webgl": (LIGHT, lambda: _XTERM.replace("PAINTED", "true")),
}

_TOM_SELECT = """<link rel=stylesheet href="/npm/tom-select/dist/css/tom-select.css">
<script src="/npm/tom-select/dist/js/tom-select.complete.js"></script><script>
box.innerHTML = "<label for=list>Colours</label><select id=list multiple><option>Red<option>Green<option>Blue</select>";
const colours = new TomSelect("#list", {create: true});
const model = () => colours.items</script>"""
_REACT_SELECT = """
import {createElement} from "react";
import {createRoot} from "react-dom/client";
import Creatable from "react-select/creatable";
const options = ["Red", "Green", "Blue"].map((value) => ({value, label: value}));
const onChange = (chosen) => (window.model = () => chosen.map(({value}) => value));
createRoot(box).render(createElement(Creatable, {options, onChange, isMulti: true, closeMenuOnSelect: false, "aria-label": "Colours"}));"""
TAG_LISTS = {
    "tom select": (HEAVY, lambda: _TOM_SELECT),
    "react select": (HEAVY, lambda: bundled(HEAVY, _REACT_SELECT)),
}
