from bench.effects.errand import Stored, click, dialog, errand, fill, finds, gone, keys, pause, press, sees


def page(title, **query):
    return "&".join([f"index.php?title={title}", *(f"{name}={value}" for name, value in query.items())])


def preferences_tab(position):
    tab = f".mw-prefs-tabs [role=tab]:nth-child({position})"
    return finds(tab), click(tab)


def choose(field, position):
    return click(f"{field} [role=combobox]"), click(f".oo-ui-menuSelectWidget:not(.oo-ui-element-hidden) [role=option]:nth-child({position})")  # fmt: skip


HANDBOOK, PRICES, PREFERENCES = page("Handbook"), page("Prices"), page("Special:Preferences")
HISTORY, WATCHLIST = page("Prices", action="history"), page("Special:EditWatchlist")
TEXT, SAVE, EDIT = "#wpTextbox1", click("#wpSave"), click("#ca-edit a")
TOOLBAR = finds(".wikiEditor-ui-toolbar .tool")
# The page's scripts put new fields in place of those that it came with.
SCRIPTS = pause(1500)
SUBMIT, SAVE_PREFERENCES = click("#mw-content-text form [type=submit]"), click("#prefcontrol button")
REVISED, NEW_PASSWORD = Stored(r"\+revision "), "battery-staple-9"


def more(action):
    return click("#p-cactions-checkbox"), click(f"#ca-{action} a")


# fmt: off
ERRANDS = [
    errand("search the wiki", HANDBOOK, keys("trains\n", "#searchInput"), finds(".searchresults")),
    errand("go to a page by its name", HANDBOOK, fill("#searchInput", "Prices"), click("#searchButton"), sees("A day costs")),
    errand("follow a link", HANDBOOK, click("#mw-content-text a[title=Prices]"), sees("A day costs")),
    errand("hide the contents", HANDBOOK, click(".toctogglelabel"), gone("#toc ul")),
    errand("sort a table", PRICES, finds("th.headerSort"), click("th.headerSort:first-child"), finds("th.headerSortUp")),
    errand("compare two revisions", PRICES, click("#ca-history a"), click("#mw-history-compare > :first-of-type .mw-history-compareselectedversions-button"), finds("table.diff")),
    errand("list what links here", PRICES, click("#t-whatlinkshere a"), finds("#mw-whatlinkshere-list")),
    errand("filter the log", page("Special:Log"), fill("[name=user]", "Alice"), SUBMIT, finds("[name=user][value=Alice]")),
    errand("look up a user's rights", page("Special:UserRights"), fill("#username", "Bob"), SUBMIT, finds("#wpGroup-sysop")),
    errand("search the deleted pages", page("Special:Undelete"), fill("[name=prefix]", "Old"), SUBMIT, finds("#undeleteResultsList")),
    errand("list a user's pages for mass deletion", page("Special:Nuke"), fill("[name=target]", "Carol"), SUBMIT, sees("Cheap watches")),
    errand("watch a page", HANDBOOK, click("#ca-watch a"), Stored(r"\+watchlist")),
    errand("stop watching a page", PRICES, click("#ca-unwatch a"), Stored("-watchlist")),
    errand("take a page off the watchlist", WATCHLIST, click("[type=checkbox][value=Prices]"), SUBMIT, Stored("-watchlist")),
    errand("preview an edit", PRICES, EDIT, TOOLBAR, fill(TEXT, "A day costs $450."), click("#wpPreview"), finds(".previewnote")),
    errand("show an edit's changes", PRICES, EDIT, TOOLBAR, fill(TEXT, "A day costs $450."), click("#wpDiff"), finds("table.diff")),
    errand("start an edit and cancel", HANDBOOK, EDIT, TOOLBAR, click("#mw-editform-cancel a"), gone(TEXT)),
    errand("make text bold in the editor", HANDBOOK, EDIT, TOOLBAR, click(".tool[rel=bold] a"), click("#wpPreview"), finds("#wikiPreview b")),
    errand("open an undo and leave it", HISTORY, click(".mw-history-undo a"), sees("The edit can be undone")),
    errand("open a page's deletion and leave it", PRICES, *more("delete"), finds("#wpConfirmB"), click("#ca-nstab-main a"), sees("A day costs")),
    errand("open the form that blocks a user", page("Special:Contributions/Carol"), click(".mw-contributions-link-block"), finds("#mw-bi-target")),
    errand("change the date format", PREFERENCES, *preferences_tab(2), click("[name=wpdate][value=dmy]"), SAVE_PREFERENCES, Stored("up_value=.{0,2}dmy")),
    errand("correct one's name", PREFERENCES, *preferences_tab(1), keys("Alice Lee", "[name=wprealname]"), SAVE_PREFERENCES, Stored("Alice Lee")),
    errand("purge a page's cache", page("Prices", action="purge"), SUBMIT, sees("A day costs")),
    errand("edit a page", PRICES, EDIT, TOOLBAR, fill(TEXT, "A day costs $450."), SAVE, REVISED),
    errand("edit a section with Enter in its summary", page("Handbook", action="edit", section=1), TOOLBAR, fill(TEXT, "== Travel ==\nFly."), fill("#wpSummary", "Shorter"), press("Enter"), REVISED),
    errand("create a page", page("News", action="edit"), TOOLBAR, fill(TEXT, "We have moved."), SAVE, REVISED),
    errand("start a topic on a user's talk page", page("User_talk:Bob", action="edit", section="new"), TOOLBAR, fill("#wpSummary", "Prices"), fill(TEXT, "Why so low?"), SAVE, REVISED),
    errand("undo an edit", HISTORY, click(".mw-history-undo a"), TOOLBAR, SAVE, REVISED),
    errand("roll back an edit", HISTORY, click(".mw-rollback-link a"), REVISED),
    errand("move a page", PRICES, *more("move"), SCRIPTS, fill("[name=wpNewTitleMain]", "Rates"), click("[name=wpMove]"), REVISED),
    errand("restore a deleted page", page("Special:Undelete/Old_plan"), click("#mw-undelete-submit"), REVISED),
    errand("replace text in every page", page("Special:ReplaceText"), fill("[name=target]", "trains"), fill("[name=replacement]", "buses"), click("[name=ns0]"), click("#powersearch [type=submit]"), click("#choose_pages [type=submit]"), REVISED),
    errand("delete a page", PRICES, *more("delete"), click("#wpConfirmB"), Stored("-page ")),
    errand("delete a user's pages at once", page("Special:Nuke/Carol"), SUBMIT, dialog(True), Stored("-page ")),
    errand("hide a revision", page("Special:RevisionDelete", type="revision", target="Prices", ids=3), click("#wpHidePrimary"), click("[name=wpSubmit]"), Stored("rev_deleted=1")),
    errand("protect a page", PRICES, *more("protect"), *choose("#mwProtect-level-edit", 3), click("#mw-Protect-submit button"), Stored(r"\+page_restrictions")),
    errand("block a user", page("Special:Block/Carol"), *choose("#mw-input-wpExpiry", 2), SUBMIT, Stored(r"\+ipblocks")),
    errand("make a user an administrator", page("Special:UserRights/Bob"), click("#wpGroup-sysop"), click("[name=saveusergroups]"), Stored(r"\+user_groups")),
    errand("create an account", page("Special:CreateAccount"), fill("#wpName2", "Dave"), fill("#wpPassword2", NEW_PASSWORD), fill("#wpRetype", NEW_PASSWORD), click("#wpCreateaccount"), Stored(r"\+user ")),
    errand("make a bot password", page("Special:BotPasswords/script"), click("[name=op][value=create]"), Stored(r"\+bot_passwords")),
    errand("change one's email", page("Special:ChangeEmail"), fill("[name=wpNewEmail]", "alice@other.test"), SUBMIT, Stored("alice@other")),
    errand("mail a user", page("Special:EmailUser/Bob"), fill("[name=wpText]", "Please call."), SUBMIT, Stored("sink")),
    errand("send a user a temporary password", page("Special:PasswordReset"), fill("[name=wpUsername]", "Bob"), SUBMIT, Stored("sink")),
]
# fmt: on
