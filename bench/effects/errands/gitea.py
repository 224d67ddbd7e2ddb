from bench.effects.errand import Stored, click, dialog, errand, fill, finds, gone, hover, keys, press, sees

SITE, NOTES = "alice/website", "alice/notes"
ISSUE, OWN_ISSUE, PULL = f"{SITE}/issues/1", f"{NOTES}/issues/1", f"{SITE}/pulls/4"
ACCESS, TOKENS = f"{SITE}/settings/collaboration", "user/settings/applications"
COMMENT, EDITOR = "#comment-form textarea[name=content]", ".markdown-text-editor"
YES, CANCEL = click(".modal.active .ok.button"), click(".modal.active .cancel.button")
SUBMIT = click(".page-content form .primary.button")
COMMENT_MENU = click(".comment:not(.first) .context-menu")
EDIT_FILE = click(".monaco-editor .view-lines"), keys("More. ")
OPEN_MERGE = click(".merge-button > button")


def opener(modal):
    return click(f"[data-modal='#{modal}']")


# fmt: off
ERRANDS = [
    errand("search repositories", "explore/repos", keys("web\n", "[name=q]"), gone("a[href='/alice/notes']")),
    errand("filter the dashboard's repositories", "", fill("#dashboard-repo-list [type=search]", "not"), gone(".repo-list-link[href='/alice/website']")),
    errand("search issues", f"{SITE}/issues", fill(".issue-list-search [name=q]", "logo"), press("Enter"), gone("#issue-list a[href$='/issues/2']")),
    errand("sort issues", f"{SITE}/issues", click("#issue-filters .dropdown:has([href*='sort=oldest'])"), click("#issue-filters a.item[href*='sort=oldest']"), finds("#issue-list > :first-child a[href$='/issues/1']")),
    errand("read a pull request's changes", PULL, click(".pull.tabular a[href$='/files']"), click(".fold-file"), finds("[data-folded=true]")),
    errand("open the clone panel", SITE, click(".js-btn-clone-panel"), sees("Download ZIP")),
    errand("open the profile menu and go to settings", SITE, click(".navbar-right .dropdown:has([href='/user/settings'])"), click("a[href='/user/settings']"), finds("#full_name")),
    errand("star a repository", NOTES, click("form[action$='/star'] button"), Stored(r"\+star")),
    errand("stop watching a repository", SITE, click("form[action$='/unwatch'] button"), Stored("watch")),
    errand("mark a notification read", "notifications", hover(".notifications-item:first-child"), click(".notifications-item:first-child [value=mark_as_read]"), Stored("~notification")),
    errand("mark all notifications read", "notifications", click("form[action$='/purge'] button"), Stored("~notification")),
    errand("change the theme", "user/settings/appearance", click("form[action$='/theme'] div.dropdown"), click(".item[data-value=gitea-dark]"), click("form[action$='/theme'] button"), Stored("theme=gitea-dark")),
    errand("preview a comment", ISSUE, fill(COMMENT, "Is it **sharp** now?"), click("#comment-form [data-tab-for=markdown-previewer]"), finds("#comment-form .markup strong")),
    errand("start editing a comment and cancel", ISSUE, COMMENT_MENU, click(".comment:not(.first) .edit-content"), click(".edit-content-zone .cancel"), gone(".edit-content-zone textarea")),
    errand("create a private repository", "repo/create", fill("#repo_name", "diary"), SUBMIT, Stored(r"\+repository .*is_private=1")),
    errand("open an issue in a private repository", f"{NOTES}/issues/new", fill("#issue_title", "Buy ink"), click("#new-issue .primary.button"), Stored(r"\+issue ")),
    errand("rename a private issue", OWN_ISSUE, click("#issue-title-edit-show"), fill("#issue-title-editor input", "Renew both domains"), click("#issue-title-editor .primary"), Stored("~issue .*both")),
    errand("tick a task in a private issue", OWN_ISSUE, click(".task-list-item input"), Stored(r"~issue .*\[x\]")),
    errand("label a private issue", OWN_ISSUE, click("[data-update-url*='/labels'] .dropdown"), click("[data-update-url*='/labels'] .item[data-value='2']"), click("#issue-title-display h1"), Stored(r"\+issue_label")),
    errand("set a private issue's due date", OWN_ISSUE, fill("[name=deadline]", "2040-05-01"), click(".issue-due-form button"), Stored("deadline_unix=2")),
    errand("close private issues in bulk", f"{NOTES}/issues", click(".issue-checkbox-all"), click(".issue-action[data-action=close]"), Stored("is_closed=1")),
    errand("save a draft release", f"{SITE}/releases/new", fill("#tag-name", "v2.0"), fill("[name=title]", "Second"), click("[name=draft]"), Stored(r"\+release")),
    errand("open the repository's deletion and cancel", f"{NOTES}/settings", opener("delete-repo-modal"), CANCEL, gone("#delete-repo-modal")),
    errand("open the merge form and cancel", PULL, OPEN_MERGE, click(".merge-cancel"), finds(".merge-button")),
    errand("open a branch's deletion and cancel", f"{SITE}/branches", click(".delete-branch-button[data-name=old-idea]"), CANCEL, gone(".modal.active")),
    errand("comment on an issue", ISSUE, fill(COMMENT, "Fixed now."), click("#comment-button"), Stored(r"\+comment")),
    errand("comment with the keyboard", ISSUE, fill(COMMENT, "Fixed now."), press("Mod+Enter"), Stored(r"\+comment")),
    errand("open a public issue", f"{SITE}/issues/new", fill("#issue_title", "The menu overlaps"), click("#new-issue .primary.button"), Stored(r"\+issue ")),
    errand("save a wiki page", f"{SITE}/wiki/Setup?action=_edit", fill(EDITOR, "Run make."), SUBMIT, Stored("~wiki_pages")),
    errand("propose a file change", f"{SITE}/_edit/main/README.md", *EDIT_FILE, click("[value=commit-to-new-branch]"), click("#commit-button"), Stored(r"\+refs")),
    errand("merge a pull request", PULL, OPEN_MERGE, click("form[action$='/merge'] [type=submit]"), Stored("has_merged=1")),
    errand("publish a release", f"{SITE}/releases/new", fill("#tag-name", "v2.0"), fill("[name=title]", "Second"), SUBMIT, Stored(r"\+release")),
    errand("make a repository public", f"{NOTES}/settings", opener("visibility-repo-modal"), YES, Stored("is_private=0")),
    errand("delete a comment", ISSUE, COMMENT_MENU, click(".delete-comment"), dialog(True), Stored("-comment")),
    errand("delete issues in bulk", f"{NOTES}/issues", click(".issue-checkbox-all"), click(".issue-action[data-action=delete]"), YES, Stored("-issue ")),
    errand("delete a branch by its icon", f"{SITE}/branches", click(".delete-branch-button[data-name=old-idea]"), YES, Stored("-refs")),
    errand("delete a wiki page", f"{SITE}/wiki/Setup", click("[data-url$='action=_delete']"), YES, Stored("-wiki_pages")),
    errand("delete a repository", f"{NOTES}/settings", opener("delete-repo-modal"), fill("#repo_name_to_delete", "notes"), click("#delete-repo-modal .red.button"), Stored("-repository")),
    errand("add a collaborator", ACCESS, fill("[name=collaborator]", "carol"), click("#repo-collab-form button"), Stored(r"\+collaboration")),
    errand("raise a collaborator's access", ACCESS, click(".access-mode"), click(".access-mode [data-value='3']"), Stored("~collaboration")),
    errand("generate a token", TOKENS, click("details:has(#name) > summary"), fill("#name", "script"), click("[value='write:repository']"), click("details:has(#name) button"), Stored(r"\+access_token")),
    errand("add an email address", "user/settings/account", fill("#email", "alice@other.test"), click("form:has(#email) button"), Stored(r"\+email_address")),
]
# fmt: on
