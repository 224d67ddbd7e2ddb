"""The browser's own dialogs are answered, or named with a next step."""

from pathlib import Path

import pytest


def button(script):
    return (
        f"""<button onclick="(async () => {{ {script} }})().catch((error) => did(error.name))">Go</button><p id=out>"""
    )


@pytest.mark.parametrize(
    ("call", "next_step"),
    [
        ("print()", "browse_save_pdf"),
        ("await showOpenFilePicker()", "browse_set_files"),
        ("await showSaveFilePicker()", "browse_download"),
        ("await showDirectoryPicker()", "only your user"),
    ],
)
def test_a_dialog_is_named_and_the_page_goes_on(web, call, next_step):
    web.open(button(call))
    for reply in (web.click(selector="button"), web.press(selector="button", key="Enter")):
        assert not reply["verified"] and next_step in reply["note"]
    assert web.log == ([] if call == "print()" else ["AbortError"] * 2)


def test_a_page_that_prints_itself_is_opened(web):
    web.open("<p>Invoice</p><script>onbeforeprint = () => did('printed'); onload = () => print()</script>")
    assert web.opened["verified"] and "browse_save_pdf" in web.opened["note"] and web.log == []


def test_a_file_is_given_to_the_open_picker_and_an_edit_leaves_it_as_it_was(web, tmp_path):
    (note := tmp_path / "downloads" / "note.txt").parent.mkdir(exist_ok=True)
    note.write_text("Hello")
    edit = "file.createWritable({keepExistingData: true}).then((w) => w.write('J').then(() => w.close()))"
    web.open(
        button("[file] = await showOpenFilePicker(); out.append(file.name, ' ', await (await file.getFile()).text())")
        + f'<a onclick="{edit}">Save</a>'
    )
    reply = web.set_files(selector="button", paths=[str(note)])
    assert reply["verified"] and "note.txt Hello" in reply["changes"]
    [saved] = web.download(selector="a")["downloads"]
    assert (Path(saved["path"]).read_text(), note.read_text()) == ("Jello", "Hello")
    assert "browse_set_files" in web.click(selector="button")["note"]


@pytest.mark.parametrize(
    "writing",
    [
        "await w.write('a,x,c!'); await w.seek(2); await w.write(new Blob(['b'])); await w.truncate(5); await w.close()",
        "await new Blob(['a,b,c']).stream().pipeTo(w)",
    ],
)
def test_what_is_written_through_the_save_picker_is_downloaded(web, writing):
    picking = "showSaveFilePicker({suggestedName: 'sums', types: [{accept: {'text/csv': ['.csv']}}]})"
    web.open(button(f"const w = await (await {picking}).createWritable(); {writing}"))
    reply = web.download(selector="button")
    path = Path(reply["downloads"][0]["path"])
    assert (reply["verified"], path.name, path.read_text(), web.log) == (True, "sums.csv", "a,b,c", [])


def test_files_are_not_given_to_a_folder_picker(web, tmp_path):
    (note := tmp_path / "downloads" / "note.txt").parent.mkdir(exist_ok=True)
    note.write_text("Hello")
    web.open(button("await showDirectoryPicker()"))
    assert "only your user" in web.set_files(selector="button", paths=[str(note)])["error"]
