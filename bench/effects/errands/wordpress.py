from bench.effects.errand import Stored, click, dialog, errand, fill, finds, gone, hover, keys, press, sees, select

POSTS, COMMENTS, USERS = "edit.php", "edit-comments.php", "users.php"
DRAFT, LIVE = "post.php?post=11&action=edit", "post.php?post=10&action=edit"
CATEGORIES = "edit-tags.php?taxonomy=category"
SUBMIT = click("#submit")
TITLE = ".editor-post-title__input"
RETITLE = finds(TITLE), fill(TITLE, "A new title")
QUICK_SAVE = click(".inline-editor .save")


def row_action(row, action):
    return hover(f"#{row}"), click(f"#{row} .row-actions {action}")


def bulk(action, *boxes):
    return *map(click, boxes), select("#bulk-action-selector-top", action), click("#doaction")


# fmt: off
ERRANDS = [
    errand("search posts", POSTS, keys("spring\n", "#post-search-input"), sees("Search results for")),
    errand("sort posts", POSTS, click("thead #title a"), finds("#title.sorted")),
    errand("go to the next page", POSTS, click(".tablenav.top .next-page"), finds("#post-17")),
    errand("filter by category", POSTS, select("#cat", "Travel"), click("#post-query-submit"), sees("No posts found")),
    errand("look in the trash", POSTS, click(".subsubsub .trash a"), sees("Old news")),
    errand("hide a column", POSTS, click("#show-settings-link"), click("#tags-hide"), Stored("columnshidden")),
    errand("change the page size", POSTS, click("#show-settings-link"), fill("#edit_post_per_page", "30"), click("#screen-options-apply"), Stored("meta_value=30")),
    errand("open the help", POSTS, click("#contextual-help-link"), finds("#contextual-help-wrap")),
    errand("collapse the menu and expand it", POSTS, click("#collapse-button"), finds("body.folded"), click("#collapse-button"), gone("body.folded")),
    errand("fold a dashboard box", "", click("#dashboard_right_now .handlediv"), Stored("closedpostboxes")),
    errand("dismiss the welcome", "", click(".welcome-panel-close"), Stored("~wp_usermeta meta_value=0")),
    errand("write a quick draft", "", fill("#title", "An idea"), fill("#content", "Write about rain."), click("#save-post"), Stored("An idea")),
    errand("open quick edit and cancel", POSTS, *row_action("post-10", ".editinline"), click(".inline-editor .cancel"), gone(".inline-editor")),
    errand("rename a draft in quick edit", POSTS, *row_action("post-11", ".editinline"), fill(".inline-editor [name=post_title]", "Autumn plans"), QUICK_SAVE, Stored("Autumn")),
    errand("save a draft", DRAFT, *RETITLE, click(".editor-post-save-draft"), Stored("A new title")),
    errand("save a draft with the keyboard", DRAFT, *RETITLE, press("Mod+S"), Stored("A new title")),
    errand("open the publish panel and cancel", DRAFT, finds(TITLE), click(".editor-post-publish-panel__toggle"), click(".editor-post-publish-panel__header-cancel-button button"), gone(".editor-post-publish-panel")),
    errand("open the block inserter", DRAFT, finds(TITLE), click(".edit-post-header-toolbar__inserter-toggle"), finds(".block-editor-inserter__menu")),
    errand("restore a post as a draft", f"{POSTS}?post_status=trash", *row_action("post-12", ".untrash a"), Stored("post_status=draft")),
    errand("start a reply and cancel", COMMENTS, *row_action("comment-2", ".reply button"), fill("#replycontent", "Thanks."), click("#replysubmit .cancel"), gone("#replycontent")),
    errand("choose a colour scheme", "profile.php", click("#admin_color_ocean"), Stored("meta_value=ocean")),
    errand("turn on a preference", "profile.php", click("#comment_shortcuts"), SUBMIT, Stored("meta_value=true")),
    errand("open a category's deletion and decline", CATEGORIES, *row_action("tag-2", ".delete a"), dialog(False), finds("#tag-2")),
    errand("search the site", "../", keys("walk\n", "[type=search]"), sees("Results for")),
    errand("publish a draft", DRAFT, finds(TITLE), click(".editor-post-publish-panel__toggle"), click(".editor-post-publish-panel .editor-post-publish-button"), Stored("post_status=publish")),
    errand("update a live post", LIVE, *RETITLE, click(".editor-post-publish-button"), Stored("~wp_posts .*A new title")),
    errand("publish from quick edit", POSTS, *row_action("post-11", ".editinline"), select(".inline-editor [name=_status]", "Published"), QUICK_SAVE, Stored("post_status=publish")),
    errand("approve a comment", COMMENTS, *row_action("comment-3", ".approve a"), Stored("comment_approved=1")),
    errand("reply to a comment", COMMENTS, *row_action("comment-2", ".reply button"), fill("#replycontent", "Thanks."), click("#replysubmit .save"), Stored(r"\+wp_comments")),
    errand("comment on the site", "../?p=10", fill("#comment", "More soon."), SUBMIT, Stored(r"\+wp_comments")),
    errand("rename the site", "options-general.php", fill("#blogname", "Rain Notes"), SUBMIT, Stored("Rain Notes")),
    errand("trash a post", POSTS, *row_action("post-10", ".trash a"), Stored("post_status=trash")),
    errand("trash posts in bulk", POSTS, *bulk("Move to Trash", "#cb-select-10", "#cb-select-13"), Stored("post_status=trash")),
    errand("empty the trash", f"{POSTS}?post_status=trash", click(".tablenav.top #delete_all"), Stored("-wp_posts")),
    errand("trash a comment", COMMENTS, *row_action("comment-2", ".trash a"), Stored("comment_approved=trash")),
    errand("delete a category", CATEGORIES, *row_action("tag-2", ".delete a"), dialog(True), Stored("-wp_terms")),
    errand("delete a user", USERS, *row_action("user-2", ".delete a"), SUBMIT, Stored("-wp_users")),
    errand("change a user's role", USERS, click("#user_2"), select("#new_role", "Administrator"), click("#changeit"), Stored("administrator")),
    errand("make an application password", "profile.php", fill("#new_application_password_name", "Phone"), click("#do_new_application_password"), Stored("_application_passwords")),
    errand("let anyone register", "options-general.php", click("#users_can_register"), SUBMIT, Stored("~wp_options option_value=1$")),
]
# fmt: on
