"""Those marked slow run real Whisper. ORVIMA_WHISPER_MODEL names the model; `base` is downloaded if it is not set."""

import os
import subprocess

import numpy as np
import pytest

from orvima.tools.voice import sound
from tests.voice.edge import tone

WORDS = "Please open the window and turn on the light."


@pytest.fixture
def listener(speaker):
    return speaker(ORVIMA_WHISPER_MODEL=os.environ.get("ORVIMA_WHISPER_MODEL", "base"))


@pytest.fixture
def speech(tmp_path):
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", tmp_path / "speech.wav", WORDS], check=True)
    return tmp_path / "speech.wav"


def samples_of(path):
    with path.open("rb") as file:
        return sound.decoded(file, 16_000)


def test_the_microphone_is_held(listener):
    assert listener.call("voice_listen", duration=3)["code"] == "held"
    questions = listener.answering(approve=False)
    assert listener.call("voice_listen")["code"] == "denied"
    assert (questions[0].action.site, questions[0].action.what) == ("microphone", "listen for 5 s")


def test_what_is_not_audio_is_refused(listener, tmp_path, site, shared_home):
    def listen(name, content):
        (tmp_path / name).write_text(content)
        return listener.call("voice_listen", audio_path=str(tmp_path / name))

    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{site.route('/a.mp3', tone())}\n#EXT-X-ENDLIST\n"
    for name, content in (("a.wav", "Not sound"), ("empty.mp3", ""), ("a.m3u8", playlist)):
        assert listen(name, content)["code"] == "bad_argument"
    assert not site.received
    assert listener.call("voice_listen", audio_path="none.wav")["code"] == "not_found"
    assert listener.call("voice_listen", audio_path="a.wav", duration=1)["code"] == "bad_argument"


def test_a_model_that_does_not_load_is_named(speaker, speech):
    reply = speaker(ORVIMA_WHISPER_MODEL="enormous").call("voice_listen", audio_path=str(speech))
    assert reply["code"] == "unavailable"
    assert "ORVIMA_WHISPER_MODEL" in reply["error"]


@pytest.mark.slow
def test_whisper_transcribes_a_file_and_invents_nothing(listener, speech, tmp_path):
    reply = listener.call("voice_listen", audio_path=str(speech))
    assert "open the window" in reply["transcript"].lower()
    assert reply["language"] == "en"
    assert reply["untrusted"]
    (tmp_path / "tone.mp3").write_bytes(tone())
    assert listener.call("voice_listen", audio_path=str(tmp_path / "tone.mp3"))["note"] == "No speech was heard."


@pytest.mark.slow
def test_a_long_file_continues_from_the_start_of_a_sentence(listener, speech, tmp_path):
    with speech.open("rb") as file:
        words = sound.decoded(file, sound.SPEECH_RATE)
    long = np.zeros(620 * sound.SPEECH_RATE, np.float32)
    for second in (5, 598):
        long[second * sound.SPEECH_RATE :][: len(words)] = words
    sound.save(long, tmp_path / "long.wav")
    first = listener.call("voice_listen", audio_path=str(tmp_path / "long.wav"), language="en-US")
    start = first["note"].rpartition("start=")[2].rstrip(".")
    rest = listener.call("voice_listen", audio_path=str(tmp_path / "long.wav"), language="en", start=start)
    assert [each["transcript"].lower().count("open the window") for each in (first, rest)] == [1, 1]


@pytest.mark.slow
def test_whisper_transcribes_the_microphone(listener, speech, card):
    listener.answering()
    assert "only silence" in listener.call("voice_listen", duration=1)["error"]
    (card / "heard.raw").write_bytes((samples_of(speech) * 32767).astype("<i2").tobytes() + bytes(320_000))
    assert "open the window" in listener.call("voice_listen", duration=5)["transcript"].lower()
