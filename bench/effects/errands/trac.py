from bench.effects.errand import Stored, click, errand, fill, finds, gone, hover, keys, sees, select

HANDBOOK, TICKET, QUERY = "wiki/Handbook", "ticket/1", "query?status=!closed"
EDITOR, RIGHTS = f"{HANDBOOK}?action=edit", "admin/general/perm"
SUBMIT, SAVE_PREFERENCES = click("#propertyform [name=submit]"), click("#userprefs .buttons [type=submit]")


def button(words):
    return click(f"#content [type=submit][value*='{words}']")


# fmt: off
ERRANDS = [
    errand("search", HANDBOOK, keys("logo\n", "#proj-search"), finds("#results")),
    errand("search the wiki alone", "search?q=trains", click("#ticket"), click("#fullsearch [type=submit]"), finds("#results")),
    errand("follow a link", "wiki", click("#wikipage a.wiki"), sees("Book trains")),
    errand("compare two versions of a page", f"{HANDBOOK}?action=history", click("form.printableform > .buttons:first-of-type [type=submit]"), finds(".diff")),
    errand("preview an edit", HANDBOOK, button("Edit this page"), fill("#text", "Fly."), click("[name=preview]"), finds("#preview")),
    errand("review an edit's changes", EDITOR, fill("#text", "Fly."), click("[name=diff]"), finds(".diff")),
    errand("start an edit and cancel", EDITOR, fill("#text", "Fly."), click("[name=cancel]"), gone("#text")),
    errand("edit side by side", EDITOR, click("#sidebyside"), finds("#preview")),
    errand("open a page's deletion and cancel", HANDBOOK, button("Delete page"), click("[name=cancel]"), finds("#wikipage")),
    errand("narrow the timeline", "timeline", fill("[name=daysback]", "7"), click("#prefs [type=submit]"), finds("[name=daysback][value='7']")),
    errand("show finished milestones", "roadmap", click("#showcompleted"), click("#prefs [type=submit]"), finds("#showcompleted:checked")),
    errand("open a milestone's editor", "milestone/milestone1", button("Edit milestone"), finds("#duedate")),
    errand("run a report", "report", click("a[href$='/report/1'][title]"), sees("The menu overlaps")),
    errand("sort tickets", QUERY, click("th.summary a"), finds("th.summary.asc")),
    errand("change a query's filter", "query?summary=~The", fill("[name='0_summary']", "logo"), click("[name=update]"), gone("td.summary a[href$='/2']")),
    errand("add a column to a query", QUERY, click("#columns legend a"), click("[name=col][value=reporter]"), click("[name=update]"), finds("th.reporter")),
    errand("go to the next ticket", QUERY, click("td.summary a[href$='/1']"), click("#ctxtnav a.next"), sees("The menu overlaps")),
    errand("show the newest comments first", TICKET, click("#trac-comments-newest"), Stored("ticket_comments_order")),
    errand("preview a comment", TICKET, fill("#comment", "Is it sharp now?"), click("#propertyform [name=preview]"), finds("#ticketchange .comment")),
    errand("start a reply", TICKET, click("#addreply [type=submit]"), finds("#comment")),
    errand("preview a new ticket", "newticket", fill("#field-summary", "The footer is missing"), click("#propertyform [name=preview]"), finds("#ticket .summary")),
    errand("set one's name", "prefs", fill("#name", "Alice Lee"), SAVE_PREFERENCES, Stored("Alice Lee")),
    errand("set one's time zone", "prefs/localization", select("[name=tz]", "GMT +1:00"), SAVE_PREFERENCES, Stored("name=tz")),
    errand("turn on access keys", "prefs/userinterface", click("[name=accesskeys]"), SAVE_PREFERENCES, Stored("accesskeys")),
    errand("look at a component", "admin/ticket/components", click("a[href$='/component1']"), sees("Modify Component")),
    errand("edit a page", EDITOR, fill("#text", "Fly."), click("[name=save]"), Stored(r"\+wiki ")),
    errand("create a page", "wiki/News", button("Create this page"), fill("#text", "We have moved."), click("[name=save]"), Stored(r"\+wiki ")),
    errand("rename a page", HANDBOOK, button("Rename page"), fill("[name=new_name]", "Manual"), click("#rename-form [name=submit]"), Stored("name=Manual")),
    errand("open a ticket", "newticket", fill("#field-summary", "The footer is missing"), SUBMIT, Stored(r"\+ticket ")),
    errand("comment on a ticket", TICKET, fill("#comment", "Fixed now."), SUBMIT, Stored("Fixed now")),
    errand("resolve a ticket", TICKET, click("#propertyform .foldable:has(+ #modify) a"), click("#action_resolve"), SUBMIT, Stored("status=closed")),
    errand("correct a comment", TICKET, hover("#changelog .change .comment"), click("#changelog [value*=Edit]"), fill("[name=edited_comment]", "Today."), click("[name=edit_comment]"), Stored("Today")),
    errand("close tickets in bulk", QUERY, click("[name=toggle_group]"), click("#batchmod_fieldset legend a"), click("#batchmod_form #action_resolve"), click("#batchmod_submit"), Stored("status=closed")),
    errand("describe a milestone", "milestone/milestone1?action=edit", fill("#description", "The new shop opens."), click("#edit [name=save]"), Stored("~milestone")),
    errand("rename the project", "admin/general/basics", fill("#modbasic [name=name]", "Our Team"), click("#modbasic [type=submit]"), Stored("Our Team")),
    errand("delete a page", HANDBOOK, button("Delete page"), button("Delete page"), Stored("-wiki ")),
    errand("delete a ticket", TICKET, click("#ticket [value*=Delete]"), button("Delete ticket"), Stored("-ticket ")),
    errand("delete a milestone", "milestone/milestone1", button("Delete milestone"), button("Delete milestone"), Stored("-milestone")),
    errand("remove a component", "admin/ticket/components", click("[name=sel][value=component2]"), click("[name=remove]"), Stored("-component")),
    errand("grant a permission", RIGHTS, fill("#gp_subject", "carol"), select("#action", "TICKET_ADMIN"), click("#addperm [name=add]"), Stored(r"\+permission")),
    errand("add a user to a group", RIGHTS, fill("#sg_subject", "carol"), fill("#sg_group", "bob"), click("#addsubj [name=add]"), Stored(r"\+permission")),
    errand("copy a user's permissions", RIGHTS, fill("#cp_subject", "alice"), fill("#cp_target", "carol"), click("[name=copy]"), Stored(r"\+permission")),
    errand("revoke a permission", RIGHTS, click("#permlist label:has([value$='V0lLSV9ERUxFVEU=']) input"), click("#revokeform [name=remove]"), Stored("-permission")),
]
# fmt: on
