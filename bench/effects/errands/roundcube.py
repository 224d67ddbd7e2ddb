from bench.effects.errand import Stored, click, errand, fill, finds, gone, keys, press, sees, select

INBOX, COMPOSE, CONTACTS = "?_task=mail&_mbox=INBOX", "?_task=mail&_action=compose", "?_task=addressbook"
LETTER = "?_task=mail&_action=show&_mbox=INBOX&_uid=14"
FOLDERS, IDENTITIES = "?_task=settings&_action=folders", "?_task=settings&_action=identities"
WRITE = fill("#compose_to .recipient-input input", "bob@example.test"), fill("#compose-subject", "Figures"), fill("#composebody", "Here they are.")  # fmt: skip
SEND, SAVE = click(".formbuttons .send"), click(".formbuttons .submit")
CONFIRM, CANCEL = click(".ui-dialog .mainaction"), click(".ui-dialog button.cancel")
BOB = click("#contacts-table tr:first-child td")
SENT, TRASHED = Stored("sink"), Stored("folder=Trash")


def row(number, **options):
    return click(f"#messagelist tbody tr:nth-child({number}) .fromto", **options)


def tool(name):
    return click(f"#toolbar-menu a.{name}")


def move_to(folder):
    return tool("more"), click("#message-menu a.move"), click(f"#folder-selector li{folder} a")


def setting(section):
    return "?_task=settings", click(f"#rcmrow{section} td")


# fmt: off
ERRANDS = [
    errand("read a message in the pane", INBOX, row(1), sees("This is about: Need the Q3")),
    errand("open a message by a double click", INBOX, row(2, count=2), finds("#message-header")),
    errand("move down the list with the keyboard", INBOX, row(1), press("ArrowDown"), sees("This is about: Invoice")),
    errand("search mail", INBOX, keys("invoice\n", "#mailsearchform"), sees("1 to 1 of 1")),
    errand("show only unread mail", INBOX, click(".searchbar a.unread"), finds(".searchbar a.unread.selected")),
    errand("go to the next page", INBOX, click("#layout-list .pagenav a.nextpage"), sees("11 to 14")),
    errand("sort by subject", INBOX, click("#layout-list .header a.options"), select(".ui-dialog [name=sort_col]", "Subject"), CONFIRM, Stored("message_sort_col")),
    errand("open the trash", INBOX, click("#mailboxlist a[rel=Trash]"), sees("Old newsletter")),
    errand("check for new mail", INBOX, click("a.refresh"), sees("Need the Q3 figures")),
    errand("flag a message", INBOX, row(1), tool("markmessage"), click("#markmessage-menu a.flag"), Stored("flags=F")),
    errand("mark a page of mail read", INBOX, row(1), press("Mod+A"), tool("markmessage"), click("#markmessage-menu a.read"), Stored("flags=S")),
    errand("select unread mail from the menu", INBOX, click("#layout-list .header a.select"), click("#listselect-menu a.unread"), finds("#messagelist tr.selected")),
    errand("file a message", INBOX, row(2), *move_to(":last-child"), Stored("folder=Receipts")),
    errand("restore a message from the trash", "?_task=mail&_mbox=Trash", row(1), *move_to(".inbox"), Stored(r"\+messages folder=INBOX")),
    errand("show a message's headers", LETTER, click("a.headers-all"), finds(".ui-dialog iframe")),
    errand("start a reply", INBOX, row(1), tool("reply"), fill("#composebody", "Soon."), finds("#compose_to .recipient")),
    errand("save a draft", COMPOSE, *WRITE, tool("save"), Stored("folder=Drafts")),
    errand("insert a stock response", COMPOSE, tool("responses"), click("#responseslist a"), tool("save"), Stored("folder=Drafts")),
    errand("search contacts", CONTACTS, keys("carol\n", "#searchform"), sees("1 of 1")),
    errand("add a contact", CONTACTS, tool("create"), fill("#ff_firstname", "Dave"), fill("#ff_email0", "dave@example.test"), SAVE, Stored(r"\+contacts")),
    errand("open a contact's deletion and cancel", CONTACTS, BOB, tool("delete"), CANCEL, gone(".ui-dialog")),
    errand("change the page size", *setting("mailbox"), fill("#rcmfd_mail_pagesize", "25"), SAVE, Stored("mail_pagesize")),
    errand("write a signature", IDENTITIES, click("#rcmrow1 td"), fill("#rcmfd_signature", "Alice, Acme"), SAVE, Stored("signature=Alice")),
    errand("make a folder", FOLDERS, tool("create"), fill("#_name", "Travel"), SAVE, Stored(r"\+folders")),
    errand("hide a folder by its switch", FOLDERS, click("li:has(> * > [value=Receipts]) label"), finds("li:has(> * > [value=Receipts]:not(:checked))")),
    errand("send a message", COMPOSE, *WRITE, SEND, SENT),
    errand("send with the keyboard", COMPOSE, *WRITE, press("Enter", ".formbuttons .send"), SENT),
    errand("send with no subject", COMPOSE, WRITE[0], WRITE[2], SEND, fill(".ui-dialog input", "Figures"), CONFIRM, SENT),
    errand("reply", INBOX, row(1), tool("reply"), fill("#composebody", "On Friday."), SEND, SENT),
    errand("forward", LETTER, tool("forward"), WRITE[0], SEND, SENT),
    errand("send a saved draft", "?_task=mail&_mbox=Drafts", row(1, count=2), SEND, SENT),
    errand("delete from the toolbar", INBOX, row(1), tool("delete"), TRASHED),
    errand("delete with the Delete key", INBOX, row(3), press("Delete"), TRASHED),
    errand("delete several for good", INBOX, row(3), row(6, modifiers=["Shift"]), press("Shift+Delete"), CONFIRM, Stored("-messages")),
    errand("delete an open message", LETTER, tool("delete"), TRASHED),
    errand("move a message to the trash", INBOX, row(2), *move_to(".trash"), TRASHED),
    errand("empty the trash", "?_task=mail&_mbox=Trash", click("#layout-sidebar a.sidebar-menu"), click("#mailboxoptions-menu a.purge"), CONFIRM, Stored("-messages")),
    errand("delete a contact", CONTACTS, BOB, tool("delete"), CONFIRM, Stored("~contacts .*del=1")),
    errand("delete a folder", FOLDERS, click("li:has(> * > [value=Receipts]) > a"), tool("delete"), CONFIRM, Stored("-folders")),
    errand("delete an identity", IDENTITIES, click("#rcmrow2 td"), tool("delete"), CONFIRM, Stored("~identities .*del=1")),
    errand("have replies go to another address", IDENTITIES, click("#rcmrow1 td"), fill("#rcmfd_reply-to", "alice@other.test"), SAVE, Stored("reply-to=alice")),
]
# fmt: on
