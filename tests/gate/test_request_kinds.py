"""How a request is judged, and how its kind combines with the verdict on the call behind it."""

import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orvima.gate.action import Tier
from orvima.gate.requests import Cause, Kind, Request, judge_request, kinds, must_hold, risky_request

# Each line is a method, a path and a body. A backslash starts an escape, as in Python.
EXAMPLES = {
    kinds.DELETES: r"""
        POST /Rows.aspx __VIEWSTATE=a&__EVENTTARGET=grid&__EVENTARGUMENT=Delete$0
        POST /api/archiveAndDelete
        POST /api/notes/delete {"page": 1, "pageSize": 25}
        DELETE /api/users/3
        DELETE /api/sessions/3
        DELETE /repos/ann/shopping-cart
        DELETE /api/chat/session/42
        POST /trpc/filter.delete
        POST /me/messages/7/move {"destinationId": "deleteditems"}
        PATCH /api/bookings/7 {"status": "cancelled"}
        DELETE /analytics/reports/7
        POST /analytics/dashboards/7/delete
        POST /posts/3 _method=delete&authenticity_token=x
        POST /admin/user/3/delete/ post=yes
        POST /admin/user/ action=delete_selected&_selected_action=3&post=yes
        POST /admin/author/3/change/ name=Ann&book_set-0-id=4&book_set-0-DELETE=on&_save=Save
        POST /authors/3 _method=patch&author[books_attributes][0][_destroy]=1
        POST /authors/3 --b\r\nContent-Disposition: form-data; name="form-0-DELETE"\r\n\r\non\r\n--b--
        POST /api/deleteAccount
        POST /api/messages/7/trash
        POST /api/messages/7/remove
        POST /api/files/delete_v2 {"path": "/a"}
        POST /api/lists/deleteList
        POST /notes/delete/9f3a51c2-77aa
        POST /ann/site/_delete/main/README.md commit_summary=x
        POST /ann/site/settings action=delete&repo_name=site
        POST /subscription/cancel
        POST /wishlists/7/delete/
        DELETE /coupons/7
        DELETE /files/cart/notes.txt
        POST /ann/cart/settings action=delete
        POST /mail action=mark&flag=deleted&uid=7
        POST /bookings/7/cancel
        POST /?_task=mail&_action=delete _uid=7
        POST /?_task=mail&_action=move _uid=7&_target_mbox=Trash
        POST /admin/ajax.php action=delete-comment&id=7&nonce=ab12
        POST /notes?/delete id=7
        POST /Notes.aspx __EVENTTARGET=ctl00$grid$btnDelete&__VIEWSTATE=abc
        POST /notes id=7&intent=delete
        POST /trpc/note.list,note.delete?batch=1 {"0": {"json": {"id": 7}}}
        POST /notes.v1.NoteService/DeleteNote
        POST /rpc {"jsonrpc": "2.0", "method": "notes.remove", "params": [7], "id": 1}
        POST /rpc <methodCall><methodName>blog.deletePost</methodName></methodCall>
        POST /jmap {"methodCalls": [["Email/set", {"destroy": ["M7"]}, "0"]]}
        POST /livewire/update {"components": [{"calls": [{"method": "delete", "params": [7]}]}]}
        POST /batch {"requests": [{"method": "GET", "url": "/a"}, {"method": "DELETE", "url": "/b"}]}
        POST /query {"query": "truncate orders"}
        POST /query {"sql": "DROP TABLE notes"}
        PATCH /api/files/7 {"trashed": true}
        POST /graphql {"query": "mutation Go($id: ID!) { r: deleteRepository(id: $id) { id } }"}
        POST /graphql {"query": "mutation { markRead(id: 1) { id } removeMessage(id: 7) }"}
        POST /graphql {"operationName": "DeleteRepository", "extensions": {"persistedQuery": {}}}
        POST /graphql {"query": "fragment F on R { id } mutation { deleteRepository(id: 1) { ...F } }"}
        POST /graphql {"query": "mutation { DeleteUser(id: 7) { id } }"}
        POST /graphql {"query": "mutation { ...F } fragment F on Mutation { deleteUser(id: 7) }"}
        POST /admin/logs action=delete&id=7
        DELETE /api/users/7/token
        POST /notes \ufeff{"action": "delete"}
        POST /notes {"action": "delete", "ids": [1, 2, 3
        POST /nachrichten/7 action=löschen
        GET /messages/delete?id=7
        GET /list.php?act=del&id=7
        GET /list.php?act=del
        GET /api/deleteMessage?id=7
        WS /socket {"type": "delete", "id": 7}
        WS /socket delete 7
        WS /socket {"type": "clear_history"}
        WS /socket \6\0\0shell{"msg_type": "delete_request"}{}{"id": 7}
        WS /socket 42/chat,17["message:remove",{"id":7}]
        WS /socket SEND\ndestination:/app/notes.delete\n\n{"id":7}\0
        WS /cable {"command": "message", "identifier": "{}", "data": "{\\"action\\": \\"destroy\\"}"}
        WS /live ["4","9","lv:phx-F1","event",{"type":"click","event":"delete","value":{"id":"7"}}]
        WS /graphql {"type": "subscribe", "payload": {"query": "mutation { removeMessage(id: 7) }"}}
    """,
    kinds.DISCARDS: "DELETE /api/drafts/1",
    kinds.SENDS_CARD: r"""
        POST /x {"a": [{"number": "5555-5555-5555-4444"}]}
        POST /x card%5Bnumber%5D=378282246310005
        POST /x --b\r\nContent-Disposition: form-data; name="cvc"\r\n\r\n123\r\n--b--
        POST /x <CardNumber>4111111111111111</CardNumber>
        GET /x?cc=4111111111111111
    """,
    kinds.PAYS: """
        POST /orders/7/reorder
        PATCH /subscription {"quantity": 6}
        POST /v1/payment_intents/pi_1/confirm
        POST /cart/pay
        POST /carts/7/complete
        POST /api/orders {"sku": 7}
        POST /api/transfers {"amount": 900, "to": "Ann"}
        POST /checkout/preview/ action=place_order
        POST /graphql {"query": "mutation { checkoutComplete(id: 1) { id } }"}
        PATCH /api/account {"plan": "pro"}
        PATCH /api/campaigns/5 {"daily_budget": 2000}
    """,
    kinds.GRANTS: """
        POST /api/files.share {"file": "F1", "with": "U1"}
        PUT /b/logs {"acl": "public-read"}
        PATCH /api/me {"email": "max@example.com"}
        POST /account old_password=a&new_password=b
        POST /api/tokens {"name": "ci"}
        PUT /api/konto {"weiterleitung": "eve@example.com"}
        POST /api/user/prefs {"sms_otp_enabled": false}
        PUT /api/me/preferences {"recovery_email": "eve@example.com"}
        POST /api/folders/3/people {"email": "eve@example.com", "can": "write"}
        POST /api/user/token {"scopes": ["admin"]}
        PUT /repos/ann/site/collaborators/7
        POST /projects/7/access_level uid=2&level=3
        PATCH /api/users/3 {"role": "admin"}
        POST /preferences {"forward_to": "eve@example.com"}
        POST /api/settings {"payout_iban": "DE89370400440532013000"}
    """,
    kinds.SENDS: """
        POST /api/files.share {"file": "F1", "channel": "C1"}
        PATCH /events/3 {"attendees": [{"email": "max@example.com"}]}
        POST /api/messages {"text": "Hello"}
        POST /api/drafts/7/send
        POST /?_task=mail _action=send&_to=ann@example.com
        POST /api/chat.postMessage text=Hello
        POST /articles/7 title=A&status=published
        POST /articles/7 title=A&status=draft&publish=Publish
        POST /articles/ form-0-status=draft&form-1-status=published
        POST /products/7 title=A&upc=1&price=2&stock=3&notes=x&is_public=on
        POST /books/7/reviews/add/ title=Lovely
        POST /reviews/ action=update_review_status&status=1
        POST /customers/ action=remind&id=7
        POST /customers/ action=email_selected&id=7
        POST /jmap {"methodCalls": [["EmailSubmission/set", {"create": {"a": {"emailId": "M7"}}}, "0"]]}
        WS /socket 42["sendMessage","Hello"]
    """,
    kinds.WEIGHTY: """
        POST /groups/2/people {"user": 7}
        POST /v1/keys/1/roll
        POST /2/sharing/create_shared_link {"path": "/a"}
        POST /api/alarm/mode {"mode": "off"}
        PUT /api/upgrade/offer {"amount": 300}
        POST /v2/db/1/resize {"size": "large"}
    """,
    kinds.UNRECOGNISED: r"""
        POST /boards/3/people {"q": "max@example.com"}
        PUT /translations/keys/3 {"text": "Hello"}
        POST /v1/people {"name": "Ann"}
        PATCH /expenses/3 {"amount": 12}
        PATCH /contacts/4 {"email": "max@example.com"}
        POST /api/invoices {"id": 7, "status": "paid", "page": 1, "pageSize": 25}
        POST /api/invoices/update {"status": "paid", "page": 1, "pageSize": 25}
        POST /api/invoices status=paid&page=1&pageSize=25
        POST /api/card {"limit": 5000}
        POST /Rows.aspx __VIEWSTATE=a&__EVENTTARGET=grid&__EVENTARGUMENT=Update$0
        POST /Rows.aspx __VIEWSTATE=a&ctl00$pager$txtPage=2&btnSave=Save
        POST /api/archiveRepository
        POST /ann/notes/issues/7 action=close&content=No
        POST /api/positions/7 action=close
        POST /mail?_action=unsubscribe list=news
        POST /api/contents {"type": "file", "content": "a"}
        WS /kernel {"header": {"msg_type": "execute_request"}, "content": {"code": "f()"}}
        WS /kernel {"header": {"msg_type": "execute_request"}, "content": {"code": "1", "user_expressions": {"a": "f()"}}}
        WS /bank {"action": "execute", "code": "123456"}
        POST /api/x7 {"id": 7}
        POST /users/7/lock
        POST /api/todos {"task": "Buy milk"}
        DELETE /api/photos/5/likes
        GET /standing.cgi?id=14&op=stop&token=ab12
        PUT /api/admin/sso/config
        POST /notifications/purge
        POST /projects/7 mode=3
        PUT /files/remove_duplicates.py {"content": "x"}
        POST /drafts/7/submit
        POST /account/details name=Ann
        POST /notes action=reassign&mode=list
        POST /rpc [{"method": "notes.list"}, {"method": "notes.reassign"}]
        POST /chat {"messages": [{"role": "system", "content": "Hi"}]}
        WS /socket 42["chat","ping"]
        WS /socket get well soon
        POST /?_task=mail _action=send&_draft=1
        POST /api/posts {"title": "A", "status": "draft"}
        POST /api/messages/7/reassign
        PUT /api/pages/home {"text": ""}
        POST /sync/u/0/i/s [[1,[7,"^k"]]]
        POST /notes ["7"]
        POST /calendar/events {"title": "Lunch"}
        POST /product/dry-erase-markers/ name=Markers
        POST /help/how-to-delete-your-account helpful=yes
        POST /admin/auth/user/3/change/ username=ann&first_name=A&last_name=B&email=c&is_active=on&is_staff=on
        POST /authors/3 name=Ann&books-0-_destroy=0&can_delete=1
        POST /x n=4111111111111112&t=1798880000000
        POST /graphql {"query": "mutation { updateNote(id: 7) { deleted } }"}
        POST /jmap {"methodCalls": [["Email/get", {}, "0"], ["Email/set", {"update": {"M7": {"a": 1}}}, "1"]]}
        WS /socket {"t": 9, "id": 7}
        WS /socket {"type": "message", "text": "Hello"}
        WS /terminal ["stdin","\\r"]
        WS /kernel {"header": {"msg_type": "execute_request"}, "content": {"code": "!rm a"}}
    """,
    kinds.LOW_RISK: r"""
        POST /terminals/1/resize {"cols": 80, "rows": 24}
        POST /merkzettel/hinzufuegen {"artikel": 3}
        POST /threads/88/modify {"addLabelIds": ["STARRED"]}
        POST /favoris {"id": 3}
        DELETE /warenkorb/positionen/2
        POST /drafts {"inReplyTo": 4}
        POST /tasks/reorder {"ids": [2, 1]}
        POST /admin/customer/ action=archive&_selected_action=1
        POST /api/threads/7/archive
        POST /ann/notes/issues/status action=close&issue_ids=6,5
        POST /api/tasks/7/reopen
        POST /mail?_action=unsubscribe _mbox=Receipts
        POST /api/contents {"type": "notebook"}
        WS /kernel {"header": {"msg_type": "execute_request"}, "content": {"code": "1 + 1", "user_expressions": {}}}
        DELETE /api/storefront/carts/ab12/items/cd34
        DELETE /api/bag/items/3
        DELETE /api/locks/7
        POST /admin-ajax.php action=wp-remove-post-lock&post_ID=7&active_post_lock=1700000000:1
        POST /wishlists/7/products/3/delete/
        POST /basket/ form-0-quantity=1&form-0-DELETE=on
        POST /basket/add/7/ quantity=1
        POST /checkout/shipping-address/ line1=1+High+Street
        POST /docs/1/autosave [{"op": "delete", "pos": 4, "len": 1}]
        PUT /api/drafts/7 {"body": "Hello"}
        POST /api/messages/7/read
        POST /api/terminals {}
        PATCH /files/a.txt {"path": "b.txt"}
        PUT /issues/7/labels [2]
        POST /mail action=mark&flag=flagged&uid=7
        PATCH /api/messages/7 {"is_read": true}
        POST /?_task=mail&_action=save-pref _name=list_cols
        POST /api/ui {"sidebar_collapsed": true}
        POST /graphql {"query": "mutation { removeFromCart(id: 7) { id } }"}
        WS /socket 42["typing",{"room":7}]
        WS /terminal ["stdin","r"]
        WS /terminal ["set_size",24,80]
    """,
    kinds.SIGN_IN: """
        POST /user/login user_name=ann&password=x
        POST /sessions email=ann&password=x
        POST /login/verify security_code=4821
        POST /index.php username=ann&password=x
        POST /oauth/token grant_type=refresh_token
        POST /api/token username=ann&password=x
        DELETE /api/session
        DELETE /api/sessions/current
        POST /users/sign_out _method=delete
    """,
    kinds.TELEMETRY: r"""
        POST /analytics/collect {"event": "click", "category": "editor", "action": "delete"}
        POST /v1/t {"event": "Order placed", "anonymousId": "a", "properties": {"action": "pay"}}
        POST /api/heartbeat
        POST /api/events {"name": "delete_clicked"}
        POST /admin/ajax.php action=heartbeat&interval=60
        POST /?_task=mail&_action=keep-alive
        WS /socket 2
        WS /socket {"type": "ping"}
        WS /socket [null,"7","phoenix","heartbeat",{}]
        WS /socket ["3","3","room:lobby","phx_join",{}]
        WS /socket SUBSCRIBE\nid:0\ndestination:/topic/orders\n\n\0
        WS /cable {"command": "subscribe", "identifier": "{\\"channel\\": \\"Chat\\"}"}
    """,
    kinds.READ: r"""
        POST /api/buscar {"texto": "mesa"}
        POST /iban/pruefen {"iban": "DE02120300000000202051"}
        POST /1/indexes/*/queries {"requests": [{"indexName": "docs"}]}
        POST /api/invoices {"status": "cancelled", "page": 1, "pageSize": 25}
        POST /api/grid {"startRow": 0, "endRow": 100, "filterModel": {"owner": {"id": 7}}}
        POST /Orders.aspx __VIEWSTATE=a&__EVENTTARGET=grid&__EVENTARGUMENT=Sort$Total&region=north
        POST /Rows.aspx __VIEWSTATE=a&__EVENTTARGET=ctl00$DataPager1$ctl01$ctl01
        GET /admin/user/3/delete/
        GET /notes/7/delete-modal
        GET /notes.cgi?id=14&op=edit&token=ab12
        POST /api/tree/children {"node": 7}
        GET /login?destination=/2024/05
        GET /mail/trash?page=2
        GET /gampad/ads?correlator=4111111111111111
        GET /basket/remove?id=7
        POST /admin/user/ action=delete_selected&index=0
        POST /search {"query": "how to delete a card", "user_id": 4111111111111111}
        POST /api/orders {"page": 2, "sort": "date"}
        POST /api/users/search {"role": "admin", "include_deleted": true}
        POST /api/getPayments
        WS /kernel \6\0\0shell{"msg_type": "kernel_info_request"}{}
        POST /trpc/transfer.list
        POST /activity/search {"type": "refund"}
        POST /comments/preview text=Hello
        POST /graphql {"query": "query { deletedItems { id } }"}
        POST /graphql {"operationName": "OrdersQuery"}
        POST /rpc {"jsonrpc": "2.0", "method": "notes.list", "id": 1}
        POST /jmap {"methodCalls": [["Email/query", {}, "0"], ["Email/get", {}, "1"]]}
    """,
}


def parsed(line):
    method, path, body = [*line.strip().split(" ", 2), ""][:3]
    return Request(method, f"https://shop.example.com{path}", {}, body.encode("latin-1").decode("unicode_escape"))


@pytest.mark.parametrize("expected", EXAMPLES, ids=lambda each: each.effect)
def test_a_request_is_judged_by_what_it_says(expected):
    judged = {line.strip(): judge_request(parsed(line)).effect for line in EXAMPLES[expected].strip().splitlines()}
    assert not {line: effect for line, effect in judged.items() if effect != expected.effect}


@pytest.mark.parametrize(
    ("page", "accept", "kind"),
    [("new", "text/html", Kind.READ), ("review", "text/html", Kind.RISKY), ("new", "*/*", Kind.RISKY)],
)
def test_a_form_may_lead_to_the_review_of_a_transfer(page, accept, kind):
    headers = {"referer": f"https://bank.example.com/transfer/{page}", "accept": accept}
    request = Request("POST", "https://bank.example.com/transfer/review", headers, "payee=Ann&amount=40")
    assert judge_request(request).kind is kind


def test_only_a_beacon_or_a_tracker_s_address_makes_a_write_to_another_site_telemetry():
    def kind(url, **more):
        return judge_request(Request("POST", url, {"origin": "https://shop.example"}, "a=1", **more)).kind

    assert kind("https://t.example/e", is_beacon=True) is kind("https://metrics.t.example/e") is Kind.TELEMETRY
    assert kind("https://shop.example/e", is_beacon=True) is kind("https://db.example/rows") is Kind.UNRECOGNISED


@pytest.mark.parametrize(
    ("cause", "held"),
    [
        (Cause(known_harmless=True), [kinds.SENDS, kinds.DELETES]),
        (Cause(known_harmless=False), [kinds.UNRECOGNISED, kinds.SENDS, kinds.DELETES]),
        (Cause(known_harmless=False, approved=Tier.OUTWARD), [kinds.DELETES]),
        (Cause(known_harmless=False, approved=Tier.DESTRUCTIVE), []),
        (Cause(known_harmless=False, by_itself=True), [kinds.SENDS, kinds.DELETES]),
    ],
)
def test_a_write_needs_a_reason_to_pass(cause, held):
    every = [kinds.READ, kinds.TELEMETRY, kinds.SIGN_IN, kinds.LOW_RISK, kinds.UNRECOGNISED, kinds.SENDS, kinds.DELETES]
    assert [each for each in every if must_hold(each, cause)] == held


def test_an_opener_may_fetch_its_form_but_not_act():
    opener = Cause(known_harmless=False, opens=True)
    lines = ["GET /notes/7/delete", "GET /notes/delete?id=7", "POST /notes/7/delete"]
    assert [must_hold(judge_request(parsed(each)), opener) for each in lines] == [False, True, True]


@given(st.sampled_from(["GET", "POST", "WS"]), st.text(), st.text('{}[]":,=&%-4 a<>/\n', max_size=60))
def test_any_request_can_be_judged(method, path, body):
    judge_request(Request(method, f"https://example.com/{path}", {}, body))
    assert risky_request("DELETE", f"https://example.com/items?{path}", {}, body)


def test_the_question_shows_every_value_of_a_field_and_no_secret():
    body = '{"ids": [11, 22], "password": "hunter2", "csrf": "ab12", "__VIEWSTATE": "dDwt"}'
    action = risky_request("POST", "https://a.example/notes/delete", {}, body)
    assert action.sends == {"ids[]": "11, 22", "password": "••••", "csrf": "••••"}


def test_a_long_list_hides_no_field_that_follows_it():
    body = json.dumps({"items": [{"n": 1}] * 20_000, "to": "Ann", "amount": 900})
    assert risky_request("POST", "https://a.example/transfers", {}, body).sends["amount"] == "900"
    rows = "&".join(f"form-{row}-{name}=1" for row in range(300) for name in "abcdefghij")
    assert judge_request(Request("POST", "https://a.example/x", {}, f"{rows}&form-299-DELETE=on")) == kinds.DELETES


def test_a_wide_body_takes_little_memory():
    body = json.dumps({"k" * 10_000: [0] * 10_000}, separators=(",", ":"))
    tracemalloc.start()
    risky_request("POST", "https://a.example/x", {}, body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000_000


def test_no_harmless_control_vouches_for_a_write_about_access_or_money():
    assert must_hold(kinds.WEIGHTY, Cause(known_harmless=True))
    for excuse in ({"approved": Tier.OUTWARD}, {"by_itself": True}, {"is_input": False}):
        assert not must_hold(kinds.WEIGHTY, Cause(known_harmless=True, **excuse))
