"""The apps of `bench.effects` can be started, signed in to, read and reset from a test."""

import pytest

from bench.effects.apps import django_admin
from bench.effects.changes import changes_between
from bench.effects.rules import effects_of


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
