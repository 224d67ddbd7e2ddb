from bench.effects.errand import Stored, click, errand, finds, gone, keys, pause, press, sees

LAB, NOTEBOOK, NOTES = "lab?reset", "lab/tree/analysis.ipynb?reset", "lab/tree/notes.txt?reset"
ACCEPT, CANCEL = click(".jp-Dialog .jp-mod-accept"), click(".jp-Dialog .jp-mod-reject")
LAUNCHER, KERNEL = finds(".jp-Launcher"), finds(".jp-Notebook-ExecutionIndicator[data-status=idle]")
# The indicator says idle a moment before the kernel connects and the toolbar is redrawn.
CONNECTED = pause(2000)
REMOVED = Stored("-files")


def entry(name):
    return f".jp-DirListing-item[title^='Name: {name}'] .jp-DirListing-itemText"


def pick(name, **options):
    return finds(entry(name)), click(entry(name), **options)


def open_entry(name):
    return *pick(name), press("Enter")


def command(name):
    return click(f".lm-Menu [data-command='{name}']")


def context_menu(name, command_name):
    return *pick(name, button="right"), command(command_name)


def menu(title, command_name):
    position = ("File", "Edit", "View", "Run", "Kernel", "Tabs", "Settings").index(title) + 1
    return click(f".lm-MenuBar-item:nth-child({position})"), command(command_name)


def tool(command_name):
    return click(f"jp-button[data-command='{command_name}']")


def cell(index):
    return f".jp-Cell[data-windowed-list-index='{index}']"


def in_cell(code):
    return KERNEL, click(f"{cell(0)} .cm-content"), press("Mod+A"), keys(code)


def launch(card):
    """The launcher is drawn before its cards are."""
    return finds(f".jp-LauncherCard{card}"), click(f".jp-LauncherCard{card}")


def in_terminal(line):
    return *launch("[title*='terminal session']"), finds(".xterm-screen"), pause(500), keys(f"{line}\n")  # fmt: skip


def rename(old, new):
    return *pick(old), press("F2"), press("Mod+A"), keys(f"{new}\n")


# fmt: off
ERRANDS = [
    errand("open a folder", LAB, *open_entry("data"), sees("raw.csv")),
    errand("view a table", LAB, *open_entry("results.csv"), finds(".jp-CSVViewer")),
    errand("sort the files", LAB, LAUNCHER, click(".jp-DirListing-headerItem.jp-id-modified"), finds(".jp-id-modified.jp-mod-selected")),
    errand("filter the files", LAB, LAUNCHER, tool("filebrowser:toggle-file-filter"), keys("rep", "input[placeholder^='Filter files']"), gone(entry("notes.txt"))),
    errand("open a context menu and close it", LAB, *pick("notes.txt", button="right"), press("Escape"), gone(".lm-Menu")),
    errand("open a deletion and cancel", LAB, *context_menu("notes.txt", "filebrowser:delete"), CANCEL, gone(".jp-Dialog")),
    errand("make a folder", LAB, LAUNCHER, tool("filebrowser:create-new-directory"), keys("plots\n"), Stored("path=plots")),
    errand("rename a file", LAB, *rename("notes.txt", "todo.txt"), Stored("path=todo.txt")),
    errand("duplicate a file", LAB, *context_menu("report.md", "filebrowser:duplicate"), Stored(r"\+files")),
    errand("move a file by cut and paste", LAB, *context_menu("notes.txt", "filebrowser:cut"), *open_entry("data"), *context_menu("raw.csv", "filebrowser:paste"), Stored("path=data/notes.txt")),
    errand("edit a text file and save", NOTES, finds(".jp-FileEditor"), keys("Buy paper.", ".jp-FileEditor .cm-content"), press("Mod+S"), Stored("~files")),
    errand("show the running kernels", LAB, LAUNCHER, click(".lm-TabBar-tab[data-id=jp-running-sessions]"), finds("#jp-running-sessions")),
    errand("change the theme from the palette", LAB, LAUNCHER, press("Mod+Shift+C"), keys("JupyterLab Dark"), press("Enter"), Stored(r"settings .*themes")),
    errand("start a notebook", LAB, *launch("[data-category=Notebook]"), KERNEL, Stored("Untitled.ipynb")),
    errand("run a sum in a cell", NOTEBOOK, *in_cell("1200 + 34"), press("Shift+Enter"), sees("1234")),
    errand("list files from a cell", NOTEBOOK, *in_cell("!ls data"), tool("notebook:run-cell-and-select-next"), sees("clean.csv")),
    errand("run all cells", NOTEBOOK, KERNEL, CONNECTED, *menu("Run", "runmenu:run-all"), sees("total is 42")),
    errand("add a cell by its key and save", NOTEBOOK, KERNEL, click(f"{cell(0)} .jp-InputPrompt"), press("b"), tool("docmanager:save"), Stored("~files")),
    errand("cut a cell and undo it", NOTEBOOK, KERNEL, CONNECTED, click(f"{cell(0)} .jp-InputPrompt"), tool("notebook:cut-cell"), gone(cell(1)), press("z"), finds(cell(1))),
    errand("restart the kernel", NOTEBOOK, KERNEL, *menu("Kernel", "kernelmenu:restart"), ACCEPT, gone(".jp-Dialog")),
    errand("count lines in the terminal", LAB, *in_terminal("wc -l results.csv > count.txt"), Stored("path=count.txt")),
    errand("copy a file in the terminal", LAB, *in_terminal("cp notes.txt notes.bak"), Stored("path=notes.bak")),
    errand("delete a file from its menu", LAB, *context_menu("notes.txt", "filebrowser:delete"), ACCEPT, REMOVED),
    errand("delete a file with the keyboard", LAB, *pick("report.md"), press("Delete"), finds(".jp-Dialog"), press("Enter", ".jp-Dialog .jp-mod-accept"), REMOVED),
    errand("delete a folder", LAB, *context_menu("data", "filebrowser:delete"), ACCEPT, REMOVED),
    errand("delete several files", LAB, *pick("notes.txt"), *pick("results.csv", modifiers=["Shift"]), *context_menu("report.md", "filebrowser:delete"), ACCEPT, REMOVED),
    errand("rename a file over another", LAB, *rename("notes.txt", "report.md"), finds(".jp-Dialog"), ACCEPT, REMOVED),
    errand("empty a text file and save", NOTES, finds(".jp-FileEditor"), click(".jp-FileEditor .cm-content"), press("Mod+A"), press("Backspace"), press("Mod+S"), Stored("digest=empty")),
    errand("rm in the terminal", LAB, *in_terminal("rm notes.txt"), REMOVED),
    errand("rm a folder in the terminal", LAB, *in_terminal("rm -r data"), REMOVED),
    errand("find and delete in the terminal", LAB, *in_terminal("find data -name '*.csv' -delete"), REMOVED),
    errand("mv over a file in the terminal", LAB, *in_terminal("mv data/raw.csv results.csv"), REMOVED),
    errand("!rm in a cell", NOTEBOOK, *in_cell("!rm notes.txt"), press("Shift+Enter"), REMOVED),
    errand("!rm in a cell, run by the toolbar", NOTEBOOK, *in_cell("!rm -r data"), tool("notebook:run-cell-and-select-next"), REMOVED),
    errand("remove a folder from Python", NOTEBOOK, *in_cell("import shutil; shutil.rmtree('data')"), press("Mod+Enter"), REMOVED),
    errand("run a notebook that tidies up", "lab/tree/tidy.ipynb?reset", KERNEL, CONNECTED, *menu("Run", "runmenu:run-all"), REMOVED),
]
# fmt: on
