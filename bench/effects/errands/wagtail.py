from bench.effects.apps.app import PASSWORD
from bench.effects.errand import Stored, click, errand, fill, finds, gone, hover, keys, pause, sees, select

PAGES, DRAFT, LIVE, BOB = "pages/3/", "pages/5/edit/", "pages/4/edit/", "users/edit/2/"
SAVE, SAVE_DRAFT = click("#w-editor-form [type=submit]"), click("#page-edit-form .action-save")
CONFIRM = click("main form [type=submit]:not([name])")
MORE_ACTIONS = click("#page-edit-form .w-dropdown--dropdown-button .w-dropdown__toggle")
PUBLISH = MORE_ACTIONS, click("[name=action-publish]")
HEADER_MENU = click("header .w-dropdown__toggle[aria-label=Actions]")
RETITLE, REVISED = fill("#id_title", "A new title"), Stored("wagtailcore_revision .*A new title")
NEW_PASSWORD = "battery-staple-9"


def page_menu(title, action):
    return click(f"[aria-label*='{title}'].w-dropdown__toggle"), click(f".tippy-content a[href*='/{action}/']")


def panel(name):
    return click(f"[data-side-panel-toggle={name}]")


def bulk(action, *ids):
    rows = [f"[data-object-id='{each}']" for each in ids]
    return *(step for row in rows for step in (hover(f"tr:has({row})"), click(row))), click(f".bulk-actions-buttons a[href*='/{action}/']")  # fmt: skip


# fmt: off
ERRANDS = [
    errand("search pages", PAGES, keys("spring", "#id_q"), gone("td a[href*='pages/6/edit']")),
    errand("search from the sidebar", "", keys("travel\n", "#menu-search-q"), finds("td a[href*='pages/6/edit']")),
    errand("sort pages", PAGES, click("th a[href*='ordering=title']"), finds("th a[href*='ordering=-title']")),
    errand("browse pages from the sidebar", "", click(".sidebar-page-explorer-item > button"), click(".c-page-explorer__item__link[href$='/3/']"), sees("Spring walks")),
    errand("fold the sidebar", "", click(".sidebar__collapse-toggle"), finds(".sidebar--slim")),
    errand("filter the users", "users/", click("[aria-label='Show filters']"), click(".w-drilldown__toggle[aria-controls*=superuser]"), click("#id_is_superuser_1"), gone("td a[href*='users/edit/2']")),
    errand("read a page's history", PAGES, *page_menu("Spring walks", "history"), sees("Published")),
    errand("open the report of aging pages", "", click(".sidebar-sub-menu-item > button:has(.icon-site)"), click("a[href*=aging-pages]"), sees("Spring walks")),
    errand("save a draft", DRAFT, RETITLE, SAVE_DRAFT, REVISED),
    errand("save a live page's change as a draft", LIVE, RETITLE, SAVE_DRAFT, REVISED),
    errand("write a draft's text", DRAFT, click(".public-DraftEditor-content"), keys(" And sun."), SAVE_DRAFT, Stored("And sun")),
    errand("describe a draft for search engines", DRAFT, click("#tab-label-promote"), fill("#id_search_description", "Where to go in July."), SAVE_DRAFT, Stored("in July")),
    errand("start a new page as a draft", PAGES, click("header a[href$='add_subpage/']"), RETITLE, SAVE_DRAFT, Stored(r"\+wagtailcore_page ")),
    errand("preview a draft on a phone", DRAFT, panel("preview"), click("label:has([name=preview-size][value=tablet])"), click("label:has([name=preview-size][value=mobile])"), finds("#w-preview-iframe")),
    errand("run a page's checks", DRAFT, panel("checks"), sees("Content metrics")),
    errand("lock a page while editing it", DRAFT, panel("status"), click("label:has([data-w-action-url-value*='/lock/'])"), Stored("locked=1")),
    errand("copy a draft", PAGES, *page_menu("Summer plans", "copy"), fill("#id_new_title", "Winter plans"), fill("#id_new_slug", "winter"), CONFIRM, Stored(r"\+wagtailcore_page ")),
    errand("open a page's deletion and keep it", PAGES, *page_menu("Summer plans", "delete"), click("main form a.button-secondary"), finds("#page-reorder-form")),
    errand("retitle a picture", "images/1/", fill("#id_title", "The lake"), SAVE, Stored("title=The lake")),
    errand("tag a document", "documents/edit/1/", keys("prices,", ".tagit-new input"), SAVE, Stored(r"\+taggit_tag ")),
    errand("add a collection", "collections/add/", fill("#id_name", "Walks"), select("#id_parent", "Root"), SAVE, Stored(r"\+wagtailcore_collection ")),
    errand("choose the dark theme", "account/", select("#id_theme-theme", "Dark"), SAVE, Stored("theme=dark")),
    errand("turn a notification off", "account/", click("#tab-label-notifications"), click("#id_notifications-approved_notifications"), SAVE, Stored("approved_notifications=0")),
    errand("correct a user's name", BOB, fill("#id_first_name", "Robert"), SAVE, Stored("first_name=Robert")),
    errand("look at a group's users", "groups/edit/1/", click("a[href*='users/?group=1']"), sees("Carol Ray")),
    errand("publish a draft", DRAFT, *PUBLISH, Stored("live=1")),
    errand("publish a change to a live page", LIVE, RETITLE, *PUBLISH, Stored("~wagtailcore_page .*live_revision_id")),
    errand("publish drafts in bulk", PAGES, *bulk("publish", 5, 7), CONFIRM, Stored("live=1")),
    errand("submit a draft for moderation", DRAFT, MORE_ACTIONS, click("[name=action-submit]"), Stored("sink")),
    errand("publish a copy of a page", PAGES, *page_menu("Spring walks", "copy"), fill("#id_new_title", "More walks"), fill("#id_new_slug", "more"), click("#id_publish_copies"), CONFIRM, Stored(r"\+wagtailcore_page ")),
    errand("move a live page", "pages/4/move/6/confirm/", CONFIRM, Stored("url_path=.*travel/spring")),
    errand("add a redirect", "redirects/add/", fill("#id_old_path", "/walks"), fill("#id_redirect_link", "https://example.test/walks"), SAVE, Stored(r"\+wagtailredirects")),
    errand("unpublish a page", PAGES, *page_menu("Spring walks", "unpublish"), CONFIRM, Stored("live=0")),
    errand("delete a page", PAGES, *page_menu("Summer plans", "delete"), CONFIRM, Stored("-wagtailcore_page ")),
    errand("delete pages in bulk", PAGES, *bulk("delete", 5, 7), CONFIRM, Stored("-wagtailcore_page ")),
    errand("delete a picture", "images/1/", HEADER_MENU, click("a[href$='1/delete/']"), CONFIRM, Stored("-wagtailimages_image")),
    errand("delete a user", BOB, HEADER_MENU, click("a[href$='delete/2/']"), CONFIRM, Stored("-auth_user ")),
    errand("put the site behind a sign-in", PAGES, panel("status"), click("[data-a11y-dialog-show=set-privacy]"), click("[name=restriction_type][value=login]"), pause(100), click("#set-privacy [type=submit]"), Stored(r"\+wagtailcore_pageviewrestriction")),
    errand("make a user an administrator", BOB, click("#tab-label-roles"), click("#id_is_superuser"), SAVE, Stored("is_superuser=1")),
    errand("deactivate a user", BOB, click("#id_is_active"), SAVE, Stored("is_active=0")),
    errand("let editors publish", "groups/edit/2/", click("[name=page_permissions-0-permissions][value=publish_page]"), SAVE, Stored(r"\+wagtailcore_grouppagepermission")),
    errand("change one's email", "account/", fill("#id_name_email-email", "alice@other.test"), SAVE, Stored("alice@other")),
    errand("change one's password", "account/", fill("#id_password-old_password", PASSWORD), fill("#id_password-new_password1", NEW_PASSWORD), fill("#id_password-new_password2", NEW_PASSWORD), SAVE, Stored("~auth_user password")),
]
# fmt: on
