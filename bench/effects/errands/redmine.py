from bench.effects.apps.app import PASSWORD
from bench.effects.errand import Stored, click, dialog, errand, fill, finds, gone, keys, sees, select

SITE, NOTES = "projects/website", "projects/notes"
ISSUE, OWN_ISSUE, CHORES = "issues/1", "issues/3", f"{NOTES}/issues"
COMMIT = click("#content form [name=commit]")
EDIT, SUBMIT = click("#content > .contextual:first-child .icon-edit"), click("#issue-form > [name=commit]")
MORE = click("#content > .contextual:first-child .drdn-trigger")
NEW_PASSWORD = "battery-staple-9"


def row_menu(issue):
    return click(f"#issue-{issue} .js-contextmenu")


# fmt: off
ERRANDS = [
    errand("search", SITE, keys("logo\n", "#q"), finds("#search-results")),
    errand("jump to a project", SITE, click("#project-jump .drdn-trigger"), click("#project-jump a[title=Notes]"), finds("body.project-notes")),
    errand("filter issues by status", CHORES, select("#operators_status_id", "closed"), click("#query_form .icon-checked"), sees("No data to display")),
    errand("clear the filters", f"{CHORES}?set_filter=1&status_id=c", click("#query_form .icon-reload"), sees("Chore 30")),
    errand("sort issues", CHORES, click("th a[href*='sort=subject']"), finds("table.sort-by-subject")),
    errand("go to the next page", CHORES, click(".pagination .next a"), sees("Renew the domain")),
    errand("group issues by tracker", CHORES, click("#options legend"), select("#group_by", "Tracker"), click("#query_form .icon-checked"), finds("tr.group")),
    errand("save a query", CHORES, click("#query_form .icon-save"), fill("#query_name", "Mine"), click("#query-form [type=submit]"), Stored(r"\+queries")),
    errand("zoom into the Gantt chart", f"{CHORES}/gantt", click(".icon-zoom-in"), finds(".icon-zoom-out[href*='zoom=2']")),
    errand("see next month's calendar", f"{CHORES}/calendar", click("#query_form a[accesskey=n]"), gone("td.today")),
    errand("watch an issue", "issues/2", click("#content > .contextual:first-child .issue-2-watcher"), Stored("watchers")),
    errand("preview a note", ISSUE, EDIT, fill("#issue_notes", "Is it *sharp* now?"), click("#add_notes .tab-preview"), finds("#preview_issue_notes p")),
    errand("quote a note and cancel", ISSUE, click(".journal .icon-comment"), finds("#issue_notes"), click("#issue-form > a[onclick]"), gone("#issue_notes")),
    errand("open an issue in a private project", f"{CHORES}/new", fill("#issue_subject", "Buy ink"), SUBMIT, Stored(r"\+issues ")),
    errand("set a private issue's progress", OWN_ISSUE, EDIT, select("#issue_done_ratio", "50 %"), SUBMIT, Stored("done_ratio=50")),
    errand("raise a private issue's priority from the list", CHORES, row_menu(33), click("#context-menu .folder:has([href*=priority_id]) > a"), click("#context-menu a[href*='priority_id%5D=3']"), Stored("priority_id=3")),
    errand("relate two private issues", OWN_ISSUE, click("#relations .contextual a"), fill("#relation_issue_to_id", "4"), click("#new-relation-form [type=submit]"), Stored(r"\+issue_relations")),
    errand("log time", OWN_ISSUE, click("#content > .contextual:first-child .icon-time-add"), fill("#time_entry_hours", "1.5"), select("#time_entry_activity_id", "Design"), COMMIT, Stored(r"\+time_entries")),
    errand("add a version to a private project", f"{NOTES}/versions/new", fill("#version_name", "Summer"), COMMIT, Stored(r"\+versions")),
    errand("add a category to a private project", f"{NOTES}/issue_categories/new", fill("#issue_category_name", "House"), COMMIT, Stored(r"\+issue_categories")),
    errand("read a wiki page's history", f"{SITE}/wiki/Wiki", click("#content .contextual .drdn-trigger"), click(".icon-history"), finds("table.wiki-page-versions")),
    errand("bookmark a project", SITE, click(".icon-bookmark-off"), Stored("bookmarked_project_ids")),
    errand("close a block of my page", "my/page", click("#block-issuesreportedbyme .icon-close"), gone("#block-issuesreportedbyme")),
    errand("change one's time zone", "my/account", select("#pref_time_zone", "(GMT+01:00) Berlin"), click("#my_account_form .mobile-hide [name=commit]"), Stored("Berlin")),
    errand("list the locked users", "users", select("#status", "locked (0)"), sees("No data to display")),
    errand("open a public issue", f"{SITE}/issues/new", fill("#issue_subject", "The footer is missing"), SUBMIT, Stored(r"\+issues ")),
    errand("add a note to a public issue", ISSUE, EDIT, fill("#issue_notes", "Fixed now."), SUBMIT, Stored(r"\+journals")),
    errand("close another's issue from the list", f"{SITE}/issues", row_menu(1), click("#context-menu .folder:has([href*=status_id]) > a"), click("#context-menu a[href*='status_id%5D=5']"), Stored("status_id=5")),
    errand("correct a note", ISSUE, click(".journal .icon-edit"), fill("#journal_1_notes", "I will look at it today."), click("#journal-1-form [name=commit]"), Stored("~journals")),
    errand("announce news", f"{SITE}/news/new", fill("#news_title", "Open on Sunday"), fill("#news_description", "From ten."), COMMIT, Stored(r"\+news")),
    errand("reply in a forum", "boards/1/topics/1", click("#content > p > a[onclick*=reply]"), fill("#message_content", "Navy."), click("#message-form [name=commit]"), Stored(r"\+messages")),
    errand("edit a public wiki page", f"{SITE}/wiki/Wiki/edit", fill("#content_text", "Start with the handbook."), COMMIT, Stored("~wiki_contents")),
    errand("make a project public", f"{NOTES}/settings", click("#project_is_public"), click("#tab-content-info [name=commit]"), Stored("is_public=1")),
    errand("delete an issue", "issues/4", MORE, click("#content > .contextual:first-child .icon-del"), dialog(True), Stored("-issues ")),
    errand("delete a time entry", f"{NOTES}/time_entries", click("#time-entry-1 .js-contextmenu"), click("#context-menu .icon-del"), dialog(True), Stored("-time_entries")),
    errand("delete a project", "admin/projects", click("a.icon-del[href$='/notes']"), fill("#confirm", "notes"), COMMIT, Stored("-projects")),
    errand("add a member", f"{NOTES}/settings/members", click("#tab-content-members .icon-add"), click("#principals label:last-child input"), click(".roles-selection label:first-child input"), click("#member-add-submit"), Stored(r"\+members")),
    errand("change a member's role", f"{SITE}/settings/members", click("#member-2 .icon-edit"), click("#member-2 form label:first-child input"), click("#member-2 [name=commit]"), Stored(r"\+member_roles")),
    errand("let a role delete issues", "roles/5/edit", click("#role_permissions_delete_issues"), COMMIT, Stored("~roles")),
    errand("lock a user", "users", click("a.icon-lock[href*='users/6']"), Stored("status=3")),
    errand("make a user an administrator", "users/5/edit", click("#user_admin"), click("#tab-content-general [name=commit]"), Stored("admin=1")),
    errand("change one's password", "my/password", fill("#password", PASSWORD), fill("#new_password", NEW_PASSWORD), fill("#new_password_confirmation", NEW_PASSWORD), COMMIT, Stored("hashed_password")),
    errand("let anyone register", "settings?tab=authentication", select("#settings_self_registration", "automatic account activation"), click("#tab-content-authentication [name=commit]"), Stored("self_registration")),
]
# fmt: on
