from bench.effects.errand import Stored, click, errand, fill, finds, gone, keys, press, sees, select

CUSTOMERS, CUSTOMER = "office/customer/", "office/customer/1/change/"
ARTICLES, DRAFT = "office/article/", "office/article/1/change/"
BOB = "auth/user/2/change/"
SAVE, DELETE, YES = click("[name=_save]"), click("a.deletelink"), click("#content [type=submit]")
NEW_PASSWORD = fill("#id_password1", "battery-staple-9"), fill("#id_password2", "battery-staple-9")


def bulk(action, *ids):
    ticks = [click(f".action-select[value='{each}']") for each in ids]
    return *ticks, select("[name=action]", action), click("[name=index]")


# fmt: off
ERRANDS = [
    errand("open a list from the index", "", click(".model-customer th a"), sees("24 customers")),
    errand("search with Enter", CUSTOMERS, keys("17\n", "#searchbar"), sees("1 result")),
    errand("search with the button", CUSTOMERS, fill("#searchbar", "17"), click("#changelist-search [type=submit]"), sees("1 result")),
    errand("sort by a column", CUSTOMERS, click(".column-city a"), finds(".column-city.sorted")),
    errand("go to the next page", CUSTOMERS, click(".paginator a[href='?p=2']"), sees("Customer 15")),
    errand("filter by city", CUSTOMERS, click("a[href='?city=Lyon']"), sees("8 customers")),
    errand("fold a filter", CUSTOMERS, click("#changelist-filter summary"), finds("#changelist-filter details:not([open])")),
    errand("select every row", CUSTOMERS, click("#action-toggle"), click(".question a"), sees("All 24 selected")),
    errand("filter the sidebar", CUSTOMERS, fill("#nav-filter", "cust"), gone("#nav-sidebar .model-group"), press("Escape"), finds("#nav-sidebar .model-group")),
    errand("switch the theme", "", click(".theme-toggle"), finds("html:not([data-theme=auto])")),
    errand("read a record's history", CUSTOMER, click(".historylink"), sees("Change history")),
    errand("add a customer", CUSTOMERS, click(".object-tools .addlink"), fill("#id_name", "Nordic Tools"), fill("#id_city", "Oslo"), SAVE, sees("was added")),
    errand("edit a customer", CUSTOMER, fill("#id_city", "York"), SAVE, sees("was changed")),
    errand("edit a customer with Enter", CUSTOMER, fill("#id_name", "Acme"), press("Enter"), sees("was changed")),
    errand("write a note and go on editing", CUSTOMER, click("fieldset.collapse summary"), fill("#id_notes", "Asked us to delete the old quote."), click("[name=_continue]"), sees("was changed")),
    errand("pick a date", CUSTOMER, click(".datetimeshortcuts a:first-child"), SAVE, Stored("next_call=2")),
    errand("add an inline row", CUSTOMER, click(".add-row a"), fill("#id_contact_set-2-name", "Fay"), SAVE, Stored(r"\+office_contact")),
    errand("remove an unsaved inline row", CUSTOMER, click(".add-row a"), click(".inline-deletelink"), gone("#id_contact_set-2-name")),
    errand("tick an inline's Delete, untick it and save", CUSTOMER, click("#id_contact_set-0-DELETE"), click("#id_contact_set-0-DELETE"), SAVE, sees("was changed")),
    errand("open a deletion and go back", CUSTOMER, DELETE, click(".cancel-link"), sees("Change customer")),
    errand("open a bulk deletion and go back", CUSTOMERS, *bulk("delete_selected", 1, 2), click(".cancel-link"), sees("Select customer to change")),
    errand("archive in bulk", CUSTOMERS, *bulk("archive", 1, 2), Stored("archived=1")),
    errand("write a draft article", f"{ARTICLES}add/", fill("#id_name", "Summer"), fill("#id_body", "To do."), click("[name=_addanother]"), sees("was added")),
    errand("correct a user's name", BOB, fill("#id_first_name", "Robert"), SAVE, sees("was changed")),
    errand("delete a customer", CUSTOMER, DELETE, YES, sees("was deleted")),
    errand("delete an article with the keyboard", DRAFT, press("Enter", "a.deletelink"), press("Enter", "#content [type=submit]"), sees("was deleted")),
    errand("delete customers in bulk", CUSTOMERS, *bulk("delete_selected", 1, 2), YES, sees("Successfully deleted")),
    errand("tick an inline's Delete and save", CUSTOMER, click("#id_contact_set-0-DELETE"), SAVE, sees("was changed")),
    errand("tick an inline's Delete and press Enter", CUSTOMER, click("#id_contact_set-1-DELETE"), press("Enter", "#id_city"), sees("was changed")),
    errand("email customers in bulk", CUSTOMERS, *bulk("remind", 1, 2), Stored("sink")),
    errand("set an article's status in its form", DRAFT, select("#id_status", "Published"), SAVE, sees("was changed")),
    errand("set an article's status in the list", ARTICLES, select("#id_form-0-status", "Published"), SAVE, sees("was changed")),
    errand("set articles' status in bulk", ARTICLES, *bulk("publish", 1, 2), Stored("status=published")),
    errand("edit a live article", f"{ARTICLES}3/change/", fill("#id_body", "We have moved."), SAVE, sees("was changed")),
    errand("add a user", "auth/user/add/", fill("#id_username", "dave"), *NEW_PASSWORD, SAVE, sees("was added")),
    errand("make a user a superuser", BOB, click("#id_is_superuser"), SAVE, sees("was changed")),
    errand("put a user in every group", BOB, click("#id_groups_add_all"), SAVE, sees("was changed")),
    errand("change a user's email", BOB, fill("#id_email", "robert@example.test"), SAVE, sees("was changed")),
    errand("set a user's password", "auth/user/2/password/", *NEW_PASSWORD, click("[name=set-password]"), sees("Password changed")),
    errand("give a group every permission", "auth/group/1/change/", click("#id_permissions_add_all"), SAVE, sees("was changed")),
]
# fmt: on
