"""Taking things away from Gitea: a copied address, its own data and an archive."""

import json
import zipfile

import pytest

from bench.effects.apps import gitea
from bench.effects.apps.app import PASSWORD
from tests.browse.test_network import whole


@pytest.mark.slow
def test_a_copied_address_the_sites_own_data_and_a_private_archive(gated):
    with gitea.running() as app:
        gated.portal.call(app.sign_in, gated.dispatcher)
        gated.wait_for(text="alice/notes")
        sign_in = whole(gated, "/user/login 303")
        assert {"user_name=alice", "password=••••"} <= {*sign_in["request_body"].splitlines()}
        assert PASSWORD not in str(sign_in) and "i_like_gitea=••••" in sign_in["request_headers"]
        search = whole(gated, "/repo/search")
        assert {each["repository"]["full_name"] for each in json.loads(search["response_body"])["data"]} == {
            "alice/notes",
            "alice/website",
        }

        gated.navigate(url=f"{app.url}alice/notes")
        source = whole(gated, "/alice/notes ", max_chars=200_000)["response_body"]
        assert gated.js("config.csrfToken") not in source and "Readme" in source.title()
        gated.click(selector=".js-btn-clone-panel")
        copy = gated.click(
            selector=".clone-panel-popup [data-clipboard-target], [data-clipboard-target='.js-clone-url']"
        )
        assert copy["verified"] and gated.clipboard()["text"] == f"{app.url}alice/notes.git"

        [archive] = gated.download(url=f"{app.url}alice/notes/archive/main.zip")["downloads"]
        with zipfile.ZipFile(archive["path"]) as files:
            assert "notes/README.md" in files.namelist()

        gated.navigate(url=f"{app.url}alice/notes/issues/1")
        assert "Close with Comment" in gated.clipboard(name="Leave a comment", text="Pasted words")["changes"]
