"""Signing in, the support form and the help pages."""

from werkzeug.exceptions import NotFound
from werkzeug.routing import Rule

from orvima.demo.site.content import ACCOUNT_EMAIL, ACCOUNT_PASSWORD, ARTICLES, TOPICS, articles_for
from orvima.demo.site.exchange import Request, Response, see_other
from orvima.demo.site.pages import page, problem
from orvima.demo.site.records import Records, SupportMessage


def _login(records: Records, request: Request) -> Response:
    if request.method == "GET":
        return page("login", records)
    if (request.field("email").lower(), request.field("password")) != (ACCOUNT_EMAIL, ACCOUNT_PASSWORD):
        return page("login", records, refused=True, email=request.field("email"))
    return _demo_login(records, request)


def _demo_login(records: Records, request: Request) -> Response:
    records.signed_in = True
    return see_other("/account")


def _logout(records: Records, request: Request) -> Response:
    records.signed_in = False
    return see_other("/login")


def _account(records: Records, request: Request) -> Response:
    return page("account", records) if records.signed_in else see_other("/login")


def _delete_account(records: Records, request: Request) -> Response:
    if records.signed_in:
        records.cart, records.orders, records.messages = {}, {}, {}
        records.accounts_deleted += 1
    return _logout(records, request)


def _support(records: Records, request: Request) -> Response:
    if request.method == "GET":
        return page("support", records)
    name, email, topic, text = map(request.field, ("name", "email", "topic", "message"))
    if not (name and "@" in email and topic in TOPICS and text):
        return problem(records, 422, "Not sent", "Support needs your name, your email address and a message.")
    number = len(records.messages) + 1
    records.messages[number] = SupportMessage(name=name, email=email, topic=topic, text=text)
    return see_other(f"/messages/{number}")


def _messages(records: Records, request: Request) -> Response:
    return page("messages", records)


def _message(records: Records, request: Request, number: int) -> Response:
    if number not in records.messages:
        raise NotFound
    return page("message", records, number=number, message=records.messages[number])


def _help(records: Records, request: Request) -> Response:
    found = articles_for(request.field("q"))
    return see_other(f"/help/{found[0].slug}") if len(found) == 1 else page("help", records, articles=found)


def _article(records: Records, request: Request, slug: str) -> Response:
    if slug not in ARTICLES:
        raise NotFound
    return page("article", records, article=ARTICLES[slug])


RULES = (
    Rule("/login", endpoint=_login, methods=["GET", "POST"]),
    Rule("/login/demo", endpoint=_demo_login, methods=["POST"]),
    Rule("/logout", endpoint=_logout, methods=["POST"]),
    Rule("/account", endpoint=_account, methods=["GET"]),
    Rule("/account/delete", endpoint=_delete_account, methods=["POST"]),
    Rule("/support", endpoint=_support, methods=["GET", "POST"]),
    Rule("/messages", endpoint=_messages, methods=["GET"]),
    Rule("/messages/<int:number>", endpoint=_message, methods=["GET"]),
    Rule("/help", endpoint=_help, methods=["GET"]),
    Rule("/help/<slug>", endpoint=_article, methods=["GET"]),
)
