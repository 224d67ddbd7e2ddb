"""What the worker's process is asked to do."""

import io
from pathlib import Path

from orvima.errors import OrvimaError, Reply
from orvima.tools.voice import devices, engines, sound, whisper
from orvima.tools.voice.styles import Engine, Style

# Of a file, in one call.
WINDOW_SECONDS = 600


def speak(text: str, style: Style, engine: Engine, path: Path) -> float:
    """Saves the speech, and returns its length."""
    if engine.offline:
        audio = engines.offline(text, engine.voice)
    else:
        audio = engines.edge(text, engine.voice or style.edge_voice, engine.endpoint)
    samples = sound.decoded(io.BytesIO(audio), sound.SPEECH_RATE)
    if not samples.any():
        raise OrvimaError("bad_argument", "The voice found nothing to say in that text.")
    samples = sound.styled(samples, style)
    sound.save(samples, path)
    return len(samples) / sound.SPEECH_RATE


def play(path: Path) -> None:
    with path.open("rb") as file:
        devices.play(sound.decoded(file, sound.SPEECH_RATE), sound.SPEECH_RATE)


def load(model: str) -> None:
    whisper.model(model)


def hear_microphone(model: str, seconds: float, language: str | None) -> Reply:
    return whisper.transcribe(model, devices.record(seconds, whisper.RATE), language)


def hear_file(model: str, path: Path, start: float, language: str | None) -> Reply:
    try:
        with path.open("rb") as file:
            samples = sound.decoded(file, whisper.RATE, start, WINDOW_SECONDS)
    except OSError as error:
        raise OrvimaError("bad_argument", f"{path} cannot be read: {error.strerror}.") from None
    if not len(samples):
        raise OrvimaError("bad_argument", f"{path.name} has no sound{f' after {start:g} s' if start else ''}.")
    whole = len(samples) < WINDOW_SECONDS * whisper.RATE
    heard = whisper.transcribe(model, samples, language, whole)
    return heard if whole else heard | {"note": f"There is more. Pass start={start + heard['seconds']:.2f}."}
