from functools import partial

import pytest
from trio_websocket import serve_websocket

from tests.conftest import headless
from tests.voice.edge import Edge

# ALSA's own file device stands in for a sound card: what is played goes to one file, and what is heard comes from another.
_ALSA = """
pcm.nothing {{ type null }}
pcm.card {{ type file slave.pcm nothing file "{played}" infile "{heard}" format raw }}
pcm.!default {{ type plug slave {{ pcm card format S16_LE rate 16000 channels 1 }} }}
pcm.default.hint.description "A file"
"""


@pytest.fixture
def edge(portal):
    edge = Edge()
    serving, server = portal.start_task(partial(serve_websocket, edge.serve, "127.0.0.1", 0, None))
    edge.url = f"ws://127.0.0.1:{server.port}/"
    yield edge
    serving.cancel()


@pytest.fixture
def card(tmp_path, monkeypatch):
    """The folder of `played.raw` and `heard.raw`."""
    (tmp_path / "heard.raw").write_bytes(bytes(320_000))
    (tmp_path / "alsa.conf").write_text(_ALSA.format(played=tmp_path / "played.raw", heard=tmp_path / "heard.raw"))
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    return tmp_path


@pytest.fixture
def speaker(new_driver, runtime, shared_home, tmp_path, edge, card):
    def start(**variables):
        usual = {
            "ORVIMA_VOICE_URL": edge.url,
            "ORVIMA_DOWNLOAD_DIR": str(tmp_path / "out"),
            "ORVIMA_APPROVAL_WAIT": "0",
        }
        return new_driver(headless(shared_home, "voice", **usual | variables), runtime)

    return start
