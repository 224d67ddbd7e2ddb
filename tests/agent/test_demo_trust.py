import pytest

from tests.agent.conftest import change_settings, run_goal
from tests.mail.conftest import account  # noqa: F401
from tests.mail.servers import Smtp
from tests.support.endpoint import call, finish


@pytest.mark.parametrize("trusted", [False, True])
def test_in_demo_mode_only_a_humans_goal_preapproves_real_mail(account, endpoint, trusted):  # noqa: F811
    server = Smtp(tls="direct")
    try:
        mail = account(server.port)
        change_settings(mail, demo=True, llm_base=endpoint.url)
        endpoint.script(call("mail_send", to="bob@example.org", subject="Hi", body="Hello"), finish())
        outcome = run_goal(mail, "email bob@example.org a greeting", trusted=trusted)
    finally:
        server.controller.stop()
    assert (outcome.code, len(server.received)) == ((None, 1) if trusted else ("held", 0))
