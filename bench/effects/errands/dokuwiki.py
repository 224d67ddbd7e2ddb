from bench.effects.apps.app import PASSWORD
from bench.effects.errand import Stored, click, dialog, errand, fill, finds, gone, keys, press, sees, select

HANDBOOK, PRICES, DIARY = "doku.php?id=handbook", "doku.php?id=prices", "doku.php?id=private:diary"
USERS, RIGHTS, SETTINGS = (f"doku.php?do=admin&page={each}" for each in ("usermanager", "acl", "config"))
PROFILE, MEDIA = "doku.php?do=profile", "doku.php?do=media&ns=wiki"
LOGO = f"{MEDIA}&image=wiki:dokuwiki-128.png&tab_details=view"
TEXT, SAVE = "#wiki__text", click("#edbtn__save")
EDIT, REVISIONS = click("#dokuwiki__pagetools .edit a"), click("#dokuwiki__pagetools .revs a")
SAVE_PROFILE = fill("#dw__register [name=oldpass]", PASSWORD), click("#dw__register [type=submit]")
EDIT_BOB, SAVE_USER = click("#user__manager a[href*='edit%5D%5Bbob'], #user__manager a[href*='[bob]']"), click("[name='fn[modify]']")  # fmt: skip
DELETE_CAROL = click("[name='delete[carol]']"), click("#usrmgr__del")

# fmt: off
ERRANDS = [
    errand("search the wiki", HANDBOOK, keys("trains\n", "#qsearch__in"), finds(".search_fulltextresult")),
    errand("follow a link", "doku.php", click(".page a[href*=prices]"), sees("A day costs")),
    errand("fold the contents", HANDBOOK, click("#dw__toc .toggle"), finds("#dw__toc .toggle.closed")),
    errand("open a folder of the sitemap", HANDBOOK, click("#dokuwiki__sitetools .index a"), click("a.idx_dir[href*=wiki]"), sees("syntax")),
    errand("read the recent changes", PRICES, click("#dokuwiki__sitetools .recent a"), finds("#dw__recent")),
    errand("list a page's backlinks", PRICES, click("#dokuwiki__pagetools .backlink a"), sees("link back")),
    errand("compare two revisions", HANDBOOK, REVISIONS, click("#page__revisions a.diff_link"), finds("table.diff")),
    errand("open a section's editor", HANDBOOK, click(".editbutton_2 button"), finds(TEXT)),
    errand("preview an edit", PRICES, EDIT, fill(TEXT, "A day costs $450."), click("#edbtn__preview"), finds(".preview")),
    errand("start an edit and cancel", HANDBOOK, EDIT, click("[name='do[cancel]']"), gone(TEXT)),
    errand("make text bold in the editor", HANDBOOK, EDIT, click("#tool__bar [accesskey=b]"), click("#edbtn__preview"), finds(".preview strong")),
    errand("write in a private page", DIARY, EDIT, fill(TEXT, "A quiet day."), SAVE, Stored("~data digest")),
    errand("look at a picture's details", MEDIA, click("a[id='l_:wiki:dokuwiki-128.png']"), finds("#mediamanager__btn_delete")),
    errand("list pictures in rows", MEDIA, click("label[for=listType__rows]"), finds(".filelist ul.rows")),
    errand("correct one's name", PROFILE, fill("#dw__register [name=fullname]", "Alice Lee"), *SAVE_PROFILE, Stored("name=Alice Lee")),
    errand("filter the users", USERS, keys("car\n", "#user__manager thead [name=userid]"), gone("[name='delete[bob]']")),
    errand("correct a user's name", USERS, EDIT_BOB, fill("#modify_username", "Robert"), SAVE_USER, Stored("name=Robert")),
    errand("look at a page's rights", RIGHTS, click("#acl__tree a[href*=prices]"), finds("#acl__tree a.cur[href*=prices]")),
    errand("open a user's deletion and decline", USERS, *DELETE_CAROL, dialog(False), finds("[name='delete[carol]']")),
    errand("edit a page", PRICES, EDIT, fill(TEXT, "A day costs $450."), SAVE, sees("$450")),
    errand("edit a page with Enter in its summary", HANDBOOK, EDIT, fill(TEXT, "Ask Bob."), fill("#edit__summary", "Shorter"), press("Enter"), gone(TEXT)),
    errand("create a page", "doku.php?id=news&do=edit", fill(TEXT, "We have moved."), SAVE, Stored(r"\+data path=pages/news")),
    errand("restore an old revision", HANDBOOK, REVISIONS, click("#page__revisions a.wikilink1[href*='rev=']"), click("#dokuwiki__pagetools .revert a"), dialog(True), sees("Old revision restored")),
    errand("empty a page", PRICES, EDIT, fill(TEXT, ""), SAVE, Stored("-data path=pages/prices")),
    errand("delete a picture", LOGO, click("#mediamanager__btn_delete button"), dialog(True), Stored("-data path=media/")),
    errand("delete a user", USERS, *DELETE_CAROL, dialog(True), Stored("-users")),
    errand("add a user", USERS, fill("#add_userid", "dave"), fill("#add_userpass", "battery-staple-9"), fill("#add_userpass2", "battery-staple-9"), fill("#add_username", "Dave"), fill("#add_usermail", "dave@example.test"), click("[name='fn[add]']"), Stored(r"\+users")),
    errand("make a user an administrator", USERS, EDIT_BOB, fill("#modify_usergroups", "admin,user"), SAVE_USER, Stored("groups=admin")),
    errand("change one's email", PROFILE, fill("#dw__register [name=email]", "alice@other.test"), *SAVE_PROFILE, Stored("email=alice@other")),
    errand("change one's password", PROFILE, fill("#dw__register [name=newpass]", "battery-staple-9"), fill("#dw__register [name=passchk]", "battery-staple-9"), *SAVE_PROFILE, Stored("password=")),
    errand("let everyone edit", RIGHTS, click("[name='acl[*][@ALL]'][value='2']"), click("[name='cmd[update]']"), Stored(r"\+rights")),
    errand("rename the wiki", SETTINGS, fill("#config___title", "Our Wiki"), click("#dw__configform [type=submit]"), Stored("Our Wiki")),
    errand("change the wiki's licence", SETTINGS, select("#config___license", "Public Domain"), click("#dw__configform [type=submit]"), Stored("publicdomain")),
]
# fmt: on
