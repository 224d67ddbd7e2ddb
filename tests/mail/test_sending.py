import asyncio
import email
import email.policy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orvima.tools.mail.outgoing import MailAddress, OutgoingMail, addresses, one_line, serialize
from tests.mail.servers import PASSWORD, USER, Smtp
from tests.support.site import free_port

NOTE = {"to": "bob@example.org", "subject": "Lunch", "body": "At noon?"}


@pytest.fixture
def smtp():
    started = []
    yield lambda **options: started.append(Smtp(**options)) or started[-1]
    for server in started:
        server.controller.stop()


@pytest.fixture
def approving(account):
    def start(*args, **given):
        mail = account(*args, **given)
        mail.answering()
        return mail

    return start


def parsed(data):
    return email.message_from_bytes(data, policy=email.policy.default)


@pytest.mark.parametrize("tls", ["direct", "starttls"])
def test_mail_is_held_then_sent_as_it_was_shown(account, smtp, tls):
    server = smtp(tls=tls)
    mail = account(server.port, **{"from": f"Ann Lée <{USER}>"})
    body = "Grüße 👋\n.\nFrom here\n" + "long " * 500
    letter = {"to": '"Roe, Bob" <bob@example.org>; eve@bücher.example', "cc": ["cy@example.org"], "subject": "Déjeuner"}
    assert mail.call("mail_send", **letter, body=body)["code"] == "held"
    assert not server.logins

    questions = mail.answering()
    reply = mail.call("mail_send", **letter, body=body, in_reply_to="<1@example.org>")
    assert reply["verified"], reply
    (question,), (envelope,) = questions, server.received
    assert envelope.rcpt_tos == ["bob@example.org", "eve@xn--bcher-kva.example", "cy@example.org"]
    assert all(each in question.action.what for each in envelope.rcpt_tos)
    message = parsed(envelope.content)
    assert question.action.sends["body"] == body == message.get_content().replace("\r\n", "\n").removesuffix("\n")
    assert (message["subject"], message["from"]) == ("Déjeuner", f"Ann Lée <{USER}>")
    assert (message["message-id"], message["in-reply-to"]) == (reply["message_id"], "<1@example.org>")
    assert PASSWORD not in str(mail.portal.call(mail.dispatcher.history))


def test_denied_or_paused_mail_never_reaches_the_server(account, smtp, monkeypatch):
    monkeypatch.setattr("orvima.session.control.PAUSE_WAIT_SECONDS", 0)
    server = smtp()
    mail = account(server.port)
    mail.answering(approve=False)
    assert mail.call("mail_send", **NOTE)["code"] == "denied"
    mail.answering()
    mail.control(action="pause")
    assert mail.call("mail_send", **NOTE)["code"] == "paused"
    assert not server.logins


@pytest.mark.parametrize(
    "change",
    [
        {"subject": "Hi\r\nBcc: eve@example.org"},
        {"subject": "Hi\u2028Bcc: eve@example.org"},
        {"to": "bob@example.org\nBcc: eve@example.org"},
        {"to": "bob@example.org> NOTIFY=NEVER"},
        {"to": "bob@example.org <eve@example.org>"},
        {"to": "=?utf-8?q?boss?= <eve@example.org>"},
        {"to": "Bob"},
        {"to": []},
        {"cc": ["a@example.org\r\nRCPT TO:<eve@example.org>"]},
        {"in_reply_to": "<1@example.org>\nBcc: eve@example.org"},
    ],
)
def test_what_could_add_a_header_or_a_recipient_is_refused(approving, change):
    assert approving(free_port()).call("mail_send", **NOTE | change)["code"] == "bad_argument"


@given(st.text(max_size=200) | st.just("=?utf-8?q?a=0D=0ABcc:_eve@example.org?="), st.text(max_size=30), st.text())
def test_any_accepted_text_leaves_the_headers_as_they_are(subject, name, body):
    try:
        letter = OutgoingMail(
            MailAddress("", USER), addresses([f'"{name}" <b@example.org>']), [], one_line(subject), body, None
        )
    except ValueError:
        return
    message = parsed(serialize(letter)[1])
    assert set(message) <= {"Content-Type", "MIME-Version", "Content-Transfer-Encoding", "From", "To", "Subject", "Date", "Message-ID"}  # fmt: skip
    assert [each.addr_spec for each in message["to"].addresses] == ["b@example.org"]
    assert (message["subject"] or "") == letter.subject


@pytest.mark.parametrize(
    ("options", "given", "cause"),
    [
        ({"tls": None}, {}, "offers no TLS"),
        ({"certified": "other.example"}, {}, "not trusted"),
        ({"tls": "starttls"}, {"ca_file": ""}, "not trusted"),
    ],
)
def test_the_password_needs_verified_tls(approving, smtp, options, given, cause):
    server = smtp(**options)
    reply = approving(server.port, **given).call("mail_send", **NOTE)
    assert reply["code"] == "blocked"
    assert cause in reply["error"]
    assert not server.logins


def test_a_stored_password_goes_only_to_its_host(approving, smtp):
    server = smtp(password="pässword")
    stored = {"ORVIMA_SECRET_MAIL_PASSWORD": "pässword", "ORVIMA_SECRET_MAIL_PASSWORD_SITE": "example.org"}
    assert approving(server.port, stored, password="").call("mail_send", **NOTE)["code"] == "blocked"
    assert not server.logins
    stored["ORVIMA_SECRET_MAIL_PASSWORD_SITE"] = "localhost"
    assert approving(server.port, stored, password="").call("mail_send", **NOTE)["verified"]


def test_a_failure_before_the_message_says_that_nothing_was_sent(approving, smtp):
    server = smtp()
    reply = approving(server.port).call("mail_send", **NOTE | {"cc": "nobody@example.org"})
    assert "Nothing was sent: the server refused the recipient nobody@example.org" in reply["error"]
    assert "app password" in approving(server.port, password="wrong").call("mail_send", **NOTE)["error"]
    assert approving(free_port()).call("mail_send", **NOTE)["code"] == "unavailable"
    assert "ORVIMA_MAIL_USER" in approving(server.port, user="").call("mail_send", **NOTE)["error"]
    assert not server.received


def test_an_unconfirmed_message_is_not_sent_again(approving, smtp):
    async def hang_up(connection):
        connection.transport.abort()
        return "250 OK"

    server = smtp()
    server.at_data = hang_up
    assert approving(server.port).call("mail_send", **NOTE)["code"] == "outcome_unknown"
    assert len(server.received) == 1


def test_cancelling_a_send_says_that_it_may_have_been_sent(approving, smtp):
    server = smtp()
    server.at_data = lambda connection: asyncio.Event().wait()
    mail = approving(server.port)
    sending = mail.portal.start_task_soon(mail.dispatcher.call, "mail_send", NOTE)
    assert server.arrived.wait(60)
    mail.control(action="cancel")
    assert sending.result()["outcome_unknown"]
