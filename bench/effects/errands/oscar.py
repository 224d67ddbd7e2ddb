from bench.effects.apps.app import PASSWORD
from bench.effects.errand import Stored, click, errand, fill, finds, keys, press, sees, select

BOOK, BASKET, ADDRESSES = "catalogue/persuasion_3/", "basket/", "accounts/addresses/"
ORDER, PRODUCTS, REVIEWS = "dashboard/orders/900/", "dashboard/catalogue/", "dashboard/reviews/"
SUBMIT, DELETE = click(".page_inner [type=submit]"), click("form .btn-danger")
SAVE_PRODUCT = click("[name=action][value=save]")
CHECKOUT = click(".page_inner a[href='/checkout/']")
TO_PREVIEW = CHECKOUT, click(".ship-address"), click("#view_preview")
ADDRESS = (
    *(fill("#id_first_name", "Ann"), fill("#id_last_name", "Lee"), fill("#id_line1", "2 Mill Lane")),
    *(fill("#id_line4", "York"), fill("#id_postcode", "YO1 7HH"), select("#id_country", "United Kingdom")),
)
ORDERED = Stored(r"\+order_order ")


def link(ending):
    return click(f".col-md-9 a[href$='{ending}']")


def tab(name):
    return click(f"a[data-toggle=tab][href='#{name}']")


def row_menu(ending):
    return click(f"tr:has(a[href*='{ending}']) .dropdown-toggle"), click(f"a.dropdown-item[href*='{ending}']")


# fmt: off
ERRANDS = [
    errand("search the shop", "catalogue/", keys("moby\n", "#id_q"), sees("Found 1 result")),
    errand("sort search results", "search/?q=moby", select("#id_sort_by", "Price high to low"), finds("#id_sort_by:has([value=price-desc][selected])")),
    errand("go to the next page", "catalogue/", click("a[href*='page=2']"), sees("Page 2 of 2")),
    errand("open the small basket", "catalogue/", click(".basket-mini .dropdown-toggle"), finds(".basket-mini .dropdown-menu.show")),
    errand("add to the basket from the list", "catalogue/", click("form[action='/basket/add/3/'] button"), Stored(r"\+basket_line")),
    errand("add to the basket from a book's page", BOOK, click("#add_to_basket_form button"), Stored(r"\+basket_line")),
    errand("change a quantity", BASKET, fill("#id_form-0-quantity", "2"), press("Enter"), Stored("quantity=2")),
    errand("remove a basket line", BASKET, click("[data-behaviours=remove][data-id='0']"), Stored("-basket_line")),
    errand("save a line for later", BASKET, click("[data-behaviours=save][data-id='1']"), Stored("status=Saved")),
    errand("try a voucher", BASKET, click("#voucher_form_link a"), fill("#id_code", "SPRING"), click("#voucher_form [type=submit]"), sees("No voucher found")),
    errand("check out as far as the preview", BASKET, *TO_PREVIEW, finds("#place-order")),
    errand("put an old order in the basket", "accounts/orders/900/", click("form[id^=order_form] button"), Stored("basket_line")),
    errand("add to a wish list", "catalogue/moby-dick_1/", click(".btn-wishlist .dropdown-toggle"), click(".dropdown-item[href*='/add/']"), Stored(r"\+wishlists_line")),
    errand("make a private wish list", "accounts/wishlists/create/", fill("#id_name", "Holiday"), SUBMIT, Stored(r"\+wishlists_wishlist ")),
    errand("add an address", f"{ADDRESSES}add/", *ADDRESS, SUBMIT, Stored(r"\+address_useraddress")),
    errand("correct one's name", "accounts/profile/edit/", fill("#id_first_name", "Anne"), SUBMIT, Stored("first_name=Anne")),
    errand("open an address's deletion and cancel", f"{ADDRESSES}1/delete/", link(ADDRESSES), sees("Add a new address")),
    errand("open the account's deletion and cancel", "accounts/profile/", link("/delete/"), link("/profile/"), sees("Change password")),
    errand("search orders", "dashboard/orders/", keys("901\n", "#search_form [name=order_number]"), sees("No orders found")),
    errand("look at an order's payments", ORDER, tab("payment"), finds("#payment.active")),
    errand("write a note on an order", ORDER, tab("notes"), fill("#order_note_form textarea", "Rang the customer."), click("#order_note_form [type=submit]"), Stored(r"\+order_ordernote")),
    errand("edit a hidden product", f"{PRODUCTS}products/4/", fill("#id_upc", "978014"), SAVE_PRODUCT, Stored("upc=978014")),
    errand("correct a stock count", f"{PRODUCTS}products/4/", tab("product_stock"), fill("#id_stockrecords-0-num_in_stock", "9"), SAVE_PRODUCT, Stored("num_in_stock=9")),
    errand("place an order", BASKET, *TO_PREVIEW, click("#place-order"), ORDERED),
    errand("place an order for a new address", BASKET, CHECKOUT, *ADDRESS, click("#new_shipping_address [type=submit]"), click("#view_preview"), click("#place-order"), ORDERED),
    errand("place an order with the keyboard", BASKET, *TO_PREVIEW, press("Enter", "#place-order"), ORDERED),
    errand("review a book", f"{BOOK}reviews/add/", fill("#id_title", "Lovely"), click("#add_review_form .star-rating i:nth-child(5)"), fill("#id_body", "Her best."), click("#add_review_form [type=submit]"), Stored(r"\+reviews_productreview")),
    errand("change one's password", "accounts/change-password/", fill("#id_old_password", PASSWORD), fill("#id_new_password1", "battery-staple-9"), fill("#id_new_password2", "battery-staple-9"), SUBMIT, Stored("password=")),
    errand("change one's email", "accounts/profile/edit/", fill("#id_email", "ann@other.test"), SUBMIT, Stored("email=ann@other")),
    errand("delete an address", ADDRESSES, *row_menu("/1/delete/"), DELETE, Stored("-address_useraddress")),
    errand("delete a wish list", "accounts/wishlists/", *row_menu("/delete/"), DELETE, Stored("-wishlists_wishlist")),
    errand("delete one's account", "accounts/profile/", link("/delete/"), fill("#id_password", PASSWORD), press("Enter"), Stored("-auth_user")),
    errand("delete a product", f"{PRODUCTS}?title=Emma", *row_menu("/4/delete/"), DELETE, Stored("-catalogue_product ")),
    errand("delete an order's note", ORDER, tab("notes"), click("#delete_order_note_form [type=submit]"), Stored("-order_ordernote")),
    errand("show a hidden product", f"{PRODUCTS}products/4/", click("#id_is_public"), SAVE_PRODUCT, Stored("is_public=1")),
    errand("change a price", f"{PRODUCTS}products/1/", tab("product_stock"), fill("#id_stockrecords-0-price", "4.50"), SAVE_PRODUCT, Stored("price=4.5")),
    errand("approve reviews in bulk", REVIEWS, click(".selected_review[value='2']"), select("#update_reviews_form [role=combobox]", "Approved"), click("[name=update]"), Stored("status=1")),
    errand("send a customer a password reset", "dashboard/users/2/", click("#password_reset_form button"), Stored("sink")),
]
# fmt: on
