import wave
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.voice.edge import HERTZ, SECONDS


def heard(path):
    with wave.open(path) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2"), file.getframerate()


def pitch(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def test_each_style_changes_the_sound_and_is_kept_for_the_session(speaker, edge):
    voice, other = speaker(), speaker()
    text = 'Tom & "Jerry" </prosody><break/>'
    neutral = voice.call("voice_say", text=text, play=False)
    assert "".join(ElementTree.fromstring(edge.ssml[0]).itertext()) == text
    assert (
        voice.call("voice_set_style", style="Ultron")["style"] == voice.call("voice_list_styles")["style"] == "ultron"
    )
    assert other.call("voice_list_styles")["style"] == "neutral"
    assert voice.call("voice_set_style", style="pirate")["code"] == "bad_argument"
    ultron = voice.call("voice_say", text="Hi", play=False)
    calm = voice.call("voice_say", text="Hi", style="calm", play=False)

    plain, deep, slow = (heard(each["path"]) for each in (neutral, ultron, calm))
    assert [pitch(*each) for each in (plain, deep, slow)] == pytest.approx([HERTZ, HERTZ * 0.8, HERTZ], rel=0.02)
    assert neutral["seconds"] == pytest.approx(SECONDS, abs=0.11)
    assert len(slow[0]) > len(plain[0]) * 1.08
    # Reverb rings on after the tone, and more softly.
    tail = np.abs(deep[0][int(1.15 * deep[1]) :]).max()
    assert 300 < tail < np.abs(deep[0]).max() * 0.8


def test_speech_reaches_the_speaker(speaker, card):
    assert speaker().call("voice_say", text="Hello")["played"] is True
    played = np.fromfile(card / "played.raw", "<i2")
    assert pitch(played, 16_000) == pytest.approx(HERTZ, rel=0.02)
    assert np.count_nonzero(played) > 0.9 * SECONDS * 16_000


def test_with_no_speaker_it_is_saved_and_says_so(speaker, card):
    (card / "alsa.conf").write_text("pcm.absent { type hw card 31 }")
    reply = speaker().call("voice_say", text="Hello")
    assert reply["played"] is False
    assert "No speaker" in reply["note"]
    assert len(heard(reply["path"])[0])


def test_the_offline_voice_sends_nothing(speaker, edge):
    reply = speaker(ORVIMA_VOICE_ENGINE="offline").call("voice_say", text="--version [[ Grüße, world", play=False)
    assert reply["engine"] == "offline"
    assert reply["seconds"] > 1
    assert speaker(ORVIMA_VOICE_ENGINE="ofline").call("voice_say", text="Private")["code"] == "unavailable"
    assert not edge.ssml


def test_a_failed_service_leaves_no_file(speaker, edge, site, tmp_path):
    edge.audio = b""
    assert "gave no audio" in speaker().call("voice_say", text="Hello")["error"]
    refusing = speaker(ORVIMA_VOICE_URL=f"ws://127.0.0.1:{site.port}/")
    assert "ORVIMA_VOICE_ENGINE=offline" in refusing.call("voice_say", text="Hello")["error"]
    assert not list((tmp_path / "out").iterdir())
