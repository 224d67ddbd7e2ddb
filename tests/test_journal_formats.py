"""A journal that an earlier release wrote opens whole."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from orvima.journal.store import Store
from tests.web.support import serving

# Written by commit 9d94cc1. Of three held clicks, one was approved late, one denied late and one left. Then came a run.
FORMAT_1 = Path(__file__).parent / "formats" / "journal-1.sqlite3"


def rows(path, table):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(f"SELECT * FROM {table}").fetchall()


@pytest.fixture
def journal(home):
    home.path.mkdir()
    return shutil.copy(FORMAT_1, home.path / "journal.sqlite3")


def test_format_1_keeps_every_row_and_shows_each_question_once(home, journal):
    before = [rows(journal, table) for table in ("steps", "runs")]
    with serving(home, "--mode", "demo") as served:
        [session] = served.human.get("/history/sessions").json()["sessions"]
        record = served.human.get(f"/history/sessions/{session['session']}").json()
        [run] = served.human.get("/history/runs").json()["runs"]
    assert [session[count] for count in ("steps", "approved", "denied", "unanswered", "failed")] == [6, 1, 1, 1, 0]
    assert [(each["shown"]["what"], each["answer"]) for each in record["questions"]] == [
        ('click button "Place order" [e1]', "approved"),
        ('click button "Delete account" [e2]', "denied"),
        ('click button "Send message" [e3]', None),
    ]
    assert (run["goal"], run["ok"], run["steps"]) == ("list products", True, 2)
    assert [rows(journal, table) for table in ("steps", "runs")] == before


def test_a_migration_that_fails_leaves_the_journal_as_it_was(journal, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("orvima.journal.formats._add_questions_of_steps", lambda db: 1 / 0)
        Store(journal)
    assert rows(journal, "pragma_user_version") == [(1,)]
    for _ in range(2):
        Store(journal).close()
    assert len(rows(journal, "questions")) == 3
