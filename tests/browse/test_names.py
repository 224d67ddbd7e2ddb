"""Roles and names, against Chromium's own accessibility tree."""

import json
import re

import attrs

CONTROLS = """
<style>.star::before{content:'★ '} .next::after{content:' ›' / ' onward'} .sr{position:absolute;clip:rect(0,0,0,0)}</style>
<button>Plain</button> <button> Spaced   <b>out</b></button> <button><div>Two</div><div>blocks</div></button>
<button aria-label=Close>×</button> <button title=Tip><span hidden>no</span></button> <button class=star>Rate</button>
<button class=next>Next</button> <button>Save <span aria-hidden=true>💾</span></button> <button>Edit<span class=sr> row 3</span></button>
<button><img alt=Print src=data:, width=9 height=9></button> <button>A<br>B</button> <button>un<i>broken</i></button>
<button><svg width=9 height=9><title>Chart</title></svg></button> <button><span aria-label=Inner>x</span> text</button>
<span id=a>First</span> <span id=b hidden>Second</span> <button aria-labelledby="a b" aria-label=no>no</button>
<button id=self aria-labelledby="self a">Remove</button> <button aria-labelledby=missing>Fallback</button>
<button aria-label=" ">Blank label</button> <label for=lb>Labelled</label><button id=lb>no</button>
<input type=submit> <input type=reset> <input type=button value=Value> <input type=image alt=Go src=data:, width=9>
<a href=/>Link</a> <a href=/ title=Title><img alt="" src=data:, width=9 height=9></a> <a href=/><img alt=Logo src=data:, width=9> Home</a>
<a href=/ role=button>As button</a> <a href=/><h3>Card</h3><p>text</p></a> <button role=presentation>Kept</button>
<label>Wrapped <input></label> <label for=f>For</label><input id=f><label for=f>twice</label>
<input placeholder=Hint> <input title=Titled placeholder=no> <input type=search aria-label=Find> <input type=number aria-label=Count>
<input type=email aria-label=Mail> <input type=password aria-label=Secret> <input type=range aria-label=Volume>
<input list=l aria-label=City><datalist id=l><option>Oslo</datalist> <label>Notes <textarea>old</textarea></label>
<label><input type=checkbox> Agree to <a href=/t>terms</a></label> <label><input type=radio> Yes</label>
<label><input type=checkbox> Repeat <input aria-label=Times value=3> times</label>
<label>Size <select><option>S</select></label> <select multiple aria-label=Many><option>A</select>
<div role=button>Div</div> <div role=switch aria-checked=true>Dark</div> <div role=checkbox aria-checked=false>Box</div>
<div role=tablist><div role=tab>Tab</div></div> <div role=menu><div role=menuitem>Item</div></div>
<div role=textbox contenteditable aria-label=Editor>text</div> <div role=slider aria-valuenow=1 aria-label=Knob>o</div>
<div role=tree><div role=treeitem aria-expanded=true>Folder<div role=group><div role=treeitem>File</div></div></div></div>
<div role="BUTTON link">Upper</div> <button>日本語 <span>ボタン</span></button>
<div><template shadowrootmode=open><label for=s>Shadow</label><input id=s><button><slot></slot></button></template>Slotted</div>
"""
ROLES = "button link checkbox radio switch textbox searchbox combobox slider spinbutton listbox tab menuitem treeitem"


@attrs.frozen
class AccessibilityTree:
    async def handle(self, page):
        return (await page.session.send("Accessibility.getFullAXTree"))["nodes"]


def chromiums_controls(web):
    async def ask():
        tab = await web.dispatcher.tabs.pick_tab(web.dispatcher.settings, None)
        return await tab.ask(AccessibilityTree())

    nodes = [node for node in web.portal.call(ask) if not node["ignored"]]
    pairs = [(node["role"]["value"], " ".join(node.get("name", {}).get("value", "").split())) for node in nodes]
    return sorted(pair for pair in pairs if pair[0] in ROLES.split())


def outlined_controls(page):
    found = re.findall(r'(\w+) ("(?:[^"\\]|\\.)*") \[e\d+\]', page)
    return sorted((role, json.loads(name)) for role, name in found if role in ROLES.split())


def test_roles_and_names_agree_with_chromium(web):
    ours = outlined_controls(web.open(CONTROLS))
    assert len(ours) > 55
    assert ours == chromiums_controls(web)
