import base64
import io
import wave

import pytest


def silence(seconds):
    with wave.open(data := io.BytesIO(), "wb") as file:
        file.setparams((1, 1, 3000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 3000 * seconds)
    return data.getvalue()


# The test's server cannot answer a range, and a browser seeks only where it could ask for one.
SOUND = f"data:audio/wav;base64,{base64.b64encode(silence(100)).decode()}"


def control(media, action, **args):
    return media.call("media_control", action=action, **args)


def test_each_action_is_read_back_from_the_element(media):
    media.open(f'<video muted loop autoplay src="{SOUND}"></video><audio id="a" controls src="{SOUND}"></audio>')
    assert control(media, "play")["verified"]
    assert media.js("!a.paused && a.currentTime > 0")
    assert control(media, "pause")["state"] == "paused"
    assert control(media, "seek", value="1:05")["position"] == media.js("a.currentTime") == 65
    assert control(media, "back")["position"] == 55
    assert control(media, "forward", value=5)["verified"]
    assert control(media, "volume", value=30)["verified"]
    assert control(media, "mute")["muted"]
    assert media.js("[a.paused, a.currentTime, a.volume, a.muted]") == [True, 60, 0.3, True]
    assert "1:40" in control(media, "seek", value=500)["error"]
    assert control(media, "volume", value=0.5)["code"] == "bad_argument"


@pytest.mark.parametrize(
    ("attributes", "action", "note"),
    [
        (f'src="{SOUND}" onplay="this.pause()"', "play", "did not take effect"),
        (f'src="{SOUND}" onvolumechange="this.volume = 1"', "volume", "did not take effect"),
        ('src="/missing.wav"', "play", "cannot load"),
    ],
    ids=["paused again", "volume reset", "missing"],
)
def test_what_did_not_take_effect_is_not_verified(media, attributes, action, note):
    media.open(f"<audio controls {attributes}></audio>")
    reply = control(media, action, value=20)
    assert reply["verified"] is False
    assert note in reply["note"]


def test_players_are_found_wherever_they_are(media, site):
    framed = site.page(f'<audio src="{SOUND}" onplaying="fetch(\'/heard\')"></audio>', host="localhost")
    media.open(f'<iframe hidden src="{framed}" allow="autoplay"></iframe>')
    assert control(media, "play")["verified"]
    site.wait_for("GET", "/heard")
    for making in ("new Audio()", "box.attachShadow({mode: 'closed'}).appendChild(new Audio())"):
        media.open(f'<p id="box">Song</p><script>window.a = {making}; a.src = "{SOUND}"</script>')
        assert control(media, "play")["verified"]
        assert control(media, "pause")["verified"]
        assert media.js("a.paused && a.currentTime > 0")
    media.open("<p>Nothing to hear</p>")
    assert control(media, "play")["code"] == "not_found"


def test_equally_likely_players_are_ambiguous(media):
    media.open(f'<audio title="One" src="{SOUND}"></audio><audio id="b" title="Two" src="{SOUND}"></audio>')
    reply = control(media, "play")
    assert reply["code"] == "ambiguous"
    assert "2: audio 'Two'" in reply["matches"]
    assert control(media, "play", player=2)["verified"]
    assert control(media, "pause")["verified"]
    assert media.js("b.paused && b.currentTime > 0")


def test_music_plays_in_its_own_tab_while_browsing_goes_on(media, site):
    late = site.page(
        f"""<script>setTimeout(() => document.body.innerHTML = '<audio src="{SOUND}">', 1200)</script><body>"""
    )
    first = media.call("music_play", url=late)
    assert (first["verified"], first["state"]) == (True, "playing")
    second = media.call("music_play", url=site.route("/a.wav", silence(100), headers={"Content-Type": "audio/wav"}))
    assert (second["verified"], second["tab"]) == (True, first["tab"])

    media.open(f'<video id="v" controls src="{SOUND}"></video>')
    paused = control(media, "pause")
    assert (paused["verified"], paused["tab"]) == (True, first["tab"])
    assert control(media, "play")["tab"] != first["tab"]
    assert not media.js("v.paused")


def test_a_page_that_will_not_play_is_shown(new_media, site, monkeypatch):
    monkeypatch.setattr("orvima.tools.media.declarations._PLAYER_SECONDS", 0.3)
    media = new_media("127.0.0.1")
    reply = media.call("music_play", url=site.page("<button>Accept cookies</button>"))
    assert reply["verified"] is False
    assert "Accept cookies" in reply["page"]
    for url in ("file:///a.wav", site.page("Other", path="/other", host="localhost")):
        assert media.call("music_play", url=url)["code"] == "blocked"
    assert not site.requests("GET", "/other")
