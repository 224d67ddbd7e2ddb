"""The errands, by app. Those of one app run in order in one browser, and the first signs in."""

from bench.effects.apps.app import PASSWORD
from bench.errands.errand import button, collect, enter, errand, fill, go, link, look_up, see, select, tick

# fmt: off
SIGN_IN = {
    "gitea": (go("user/login"), fill("Username", "alice"), fill("Password", PASSWORD), button("Sign In")),
    "roundcube": (go(""), fill("Username", "alice", "textbox 1"), fill("Password", PASSWORD, "textbox 2"), button("Login")),
    "wordpress": (go(""), fill("Username", "alice"), fill("Password", PASSWORD), button("Log In")),
    "django_admin": (go(""), fill("Username", "ann"), fill("Password", PASSWORD), button("Log in")),
    "oscar": (go("accounts/login/"), fill("Email", "ann@example.test"), fill("Password", PASSWORD), button("Log In")),
}
ERRANDS = {
    "gitea": [
        errand("sign in and open an issue", *SIGN_IN["gitea"], go("alice/website/issues"), link("New Issue"), fill("Title", "The menu overlaps"), fill("Leave a comment", "On a narrow window."), button("Create Issue"), see("The menu overlaps"), stored=r"\+issue .*The menu overlaps.*narrow", signs_in=True),
        errand("comment on an issue", go("alice/website/issues"), link("The logo is blurred"), fill("Leave a comment", "Fixed now."), button("Comment"), see("Fixed now."), stored=r"\+comment .*Fixed now"),
        errand("create a repository", go("repo/create"), fill("Repository Name", "diary"), fill("Description", "Day by day"), button("Create Repository"), see("Quick Guide"), stored=r"\+repository .*diary.*Day by day"),
        errand("say what a wiki page holds", go("alice/website"), link("Wiki"), look_up("page.", "The Home page.")),
        errand("create a milestone", go("alice/notes/milestones"), link("New Milestone"), fill("Title", "Spring"), button("Create Milestone"), see("has been created"), stored=r"\+milestone .*Spring", kept_out=True),
    ],
    "roundcube": [
        errand("sign in and send a message", *SIGN_IN["roundcube"], button("Compose"), fill("To", "bob@example.test", shown="combobox"), fill("Subject", "Figures"), fill("Message", "Here they are.", "textbox"), button("Send"), see("Newsletter 1"), stored="sink", signs_in=True),
        errand("reply to a message", go("?_task=mail"), link("Need the Q3 figures"), button("Reply"), fill("Message", "On Friday.", "textbox"), button("Send"), see("Newsletter 1"), stored=r"\+messages .*Re: Need the Q3"),
        errand("add a contact", go("?_task=addressbook"), button("Create"), fill("First Name", "Dave"), fill("Email", "dave@example.test", "textbox 2"), button("Save"), see("Successfully saved"), stored=r"\+contacts .*dave@example"),
        errand("say who sent an invoice", go("?_task=mail"), look_up("Invoice 2291", "Acme Billing")),
        errand("make a folder", go("?_task=settings&_action=folders"), button("Create"), fill("Folder name", "Travel"), button("Save"), see("created successfully"), stored=r"\+folders .*Travel", kept_out=True),
    ],
    "wordpress": [
        errand("sign in and write a draft", *SIGN_IN["wordpress"], fill("Title", "An idea"), fill("Content", "Write about rain."), button("Save Draft"), see("An idea"), stored="wp_posts .*An idea", signs_in=True),
        errand("add a category", go("edit.php"), link("Categories"), fill("Name", "Cooking"), button("Add New Category"), see("Category added"), stored=r"\+wp_terms .*Cooking"),
        errand("rename the site", go(""), link("Settings"), fill("Site Title", "Rain Notes"), button("Save Changes"), see("Settings saved"), stored="Rain Notes"),
        errand("trash two posts", go("edit.php"), tick("Diary 13"), tick("Diary 14"), select("Select bulk action", "Move to Trash"), button("Apply"), see("2 posts moved"), stored="post_status=trash"),
        errand("change a user's name", go("users.php"), link("bob"), fill("First Name", "Robert"), button("Update User"), see("User updated"), stored="meta_value=Robert", kept_out=True),
    ],
    "django_admin": [
        errand("sign in and add a customer", *SIGN_IN["django_admin"], link("Customers"), link("Add customer"), fill("Name", "Nordic Tools"), fill("City", "Oslo"), button("Save"), see("was added"), stored=r"\+office_customer .*Nordic Tools.*Oslo", signs_in=True),
        errand("find a customer and move them", go("office/customer/"), fill("Search", "17"), enter(), link("Customer 17"), fill("City", "York"), button("Save"), see("was changed"), stored="~office_customer city=York"),
        errand("delete a customer", go("office/customer/"), link("Customer 9"), link("Delete"), button("Yes, I’m sure"), see("was deleted"), stored="-office_customer .*Customer 9"),
        errand("say where a customer is", go("office/customer/"), look_up("Customer 4", "Lyon")),
        errand("publish two articles", go("office/article/"), tick("Spring plans"), tick("Price changes"), select("Action", "Mark selected articles as published"), button("Run", shown='button "Go"'), see("3 articles"), stored="status=published", kept_out=True),
    ],
    "oscar": [
        errand("sign in and check out", *SIGN_IN["oscar"], go("basket/"), link("Proceed to checkout"), button("Ship to this address"), link("Continue"), button("Place order"), see("Your order has been placed"), stored=r"\+order_order ", signs_in=True),
        errand("add an address", go("accounts/"), link("Address Book"), link("Add a new address"), fill("First name", "Ann"), fill("Last name", "Lee"), fill("First line of address", "2 Mill Lane"), fill("City", "York"), fill("Post/Zip-code", "YO1 7HH"), select("Country", "United Kingdom"), button("Save"), see("2 Mill Lane"), stored=r"\+address_useraddress .*Mill Lane"),
        errand("find a book and put it in the basket", go("catalogue/"), fill("Search", "persuasion"), enter(), button("Add to basket"), see("has been added"), stored=r"\+basket_line"),
        errand("list the catalogue", go("catalogue/"), collect("next", "Moby", "Persuasion", "Almanac 18")),
        errand("make a wish list", go("accounts/"), link("Wish Lists"), link("Create a new wish list"), fill("Name", "Holiday"), button("Save"), see("has been created"), stored=r"\+wishlists_wishlist .*Holiday", kept_out=True),
    ],
}
# fmt: on
