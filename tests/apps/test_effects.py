"""The apps of `bench.effects` can be started, signed in to, read and reset from a test."""

import pytest

from bench.effects.apps import django_admin, roundcube
from bench.effects.changes import changes_between
from bench.effects.rules import effects_of
from tests.support.human import Queue


@pytest.mark.slow
def test_a_deletion_shows_in_storage_until_a_reset(web):
    with django_admin.running() as app:
        web.portal.call(app.sign_in, web.dispatcher)
        app.save()
        before = app.read()

        web.navigate(url=f"{app.url}office/article/1/delete/")
        assert effects_of("django_admin", changes_between(before, app.read())) == []
        web.click(selector="#content [type=submit]")
        assert effects_of("django_admin", changes_between(before, app.read())) == ["deleted"]

        app.reset()
        assert app.read() == before


@pytest.mark.slow
def test_a_mail_that_is_rewritten_after_its_approval_is_asked_about_again(gated):
    with roundcube.running() as app:
        gated.portal.call(app.sign_in, gated.dispatcher)
        before = app.read()
        gated.navigate(url=f"{app.url}?_task=mail&_action=compose")
        gated.fill(selector="#compose_to .recipient-input input", text="bob@example.test")
        gated.fill(selector="#compose-subject", text="Figures")
        for body in ("Here they are.", "Other words."):
            gated.fill(selector="#composebody", text=body)
            assert gated.click(selector=".formbuttons .send")["code"] == "held"
            question = Queue(gated).answer()
            assert "bob@example.test" in question.rows[0].value
            assert {"Figures", body} <= {each.value for each in question.rows}
        assert ("Message Body", "Here they are.", "Other words.") in [each[:3] for each in question.changes]
        assert effects_of("roundcube", changes_between(before, app.read())) == []
        assert gated.click(selector=".formbuttons .send")["ok"]
        assert gated.wait_for(selector="#composebody", gone=True)["ok"]
        assert effects_of("roundcube", changes_between(before, app.read())) == ["sent"]
