"""The voice worker's jobs: text to speech by Edge TTS or the system's voice, and speech to text by Whisper."""

import asyncio
import io
import os
import re
import subprocess
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any

from orvima import system
from orvima.errors import OrvimaError, Reply
from orvima.tools.voice import sound
from orvima.tools.voice.sound import Samples
from orvima.tools.voice.styles import Engine, Style

# How much of a file one call transcribes.
WINDOW_SECONDS = 600
_WHISPER_RATE = 16_000


def speak(text: str, style: Style, engine: Engine, path: Path) -> float:
    """Saves the speech, and returns its length."""
    if engine.offline:
        audio = _offline_speech(text, engine.voice)
    else:
        audio = _edge_speech(text, engine.voice or style.edge_voice, engine.endpoint)
    samples = sound.decoded(io.BytesIO(audio), sound.SPEECH_RATE)
    if not samples.any():
        raise OrvimaError("bad_argument", "The voice found nothing to say in that text.")
    samples = sound.styled(samples, style)
    sound.save(samples, path)
    return len(samples) / sound.SPEECH_RATE


def play(path: Path) -> None:
    with path.open("rb") as file:
        sound.play(sound.decoded(file, sound.SPEECH_RATE), sound.SPEECH_RATE)


def load(model: str) -> None:
    _whisper(model)


def transcribe_microphone(model: str, seconds: float, language: str | None) -> Reply:
    return _transcribe(model, sound.record(seconds, _WHISPER_RATE), language)


def transcribe_file(model: str, path: Path, start: float, language: str | None) -> Reply:
    try:
        with path.open("rb") as file:
            samples = sound.decoded(file, _WHISPER_RATE, start, WINDOW_SECONDS)
    except OSError as error:
        raise OrvimaError("bad_argument", f"{path} cannot be read: {error.strerror}.") from None
    if not len(samples):
        raise OrvimaError("bad_argument", f"{path.name} has no sound{f' after {start:g} s' if start else ''}.")
    whole = len(samples) < WINDOW_SECONDS * _WHISPER_RATE
    heard = _transcribe(model, samples, language, whole)
    return heard if whole else heard | {"note": f"There is more. Pass start={start + heard['seconds']:.2f}."}


def _edge_speech(text: str, voice: str, endpoint: str | None) -> bytes:
    import aiohttp
    import edge_tts
    from edge_tts import communicate, constants, exceptions

    async def gather() -> bytes:
        return b"".join([chunk["data"] async for chunk in speech.stream() if chunk["type"] == "audio"])

    vars(communicate)["WSS_URL"] = f"{endpoint}{'' if '?' in endpoint else '?'}" if endpoint else constants.WSS_URL
    try:
        speech = edge_tts.Communicate(text, voice)
    except ValueError:
        raise OrvimaError("unavailable", f"ORVIMA_VOICE_NAME, {voice!r}, is not a voice of Edge's.") from None
    try:
        return asyncio.run(gather())
    except exceptions.NoAudioReceived:
        raise OrvimaError(
            "unavailable", f"Edge TTS gave no audio: {voice} does not exist, or cannot read that."
        ) from None
    except (aiohttp.ClientError, exceptions.EdgeTTSException, OSError) as error:
        raise OrvimaError(
            "unavailable",
            f"Edge TTS failed ({type(error).__name__}). Check the network, or set ORVIMA_VOICE_ENGINE=offline.",
        ) from None


def _offline_speech(text: str, voice: str | None) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder) / "text.txt", Path(folder) / "speech.wav"
        # Double brackets would start a command to the synthesiser.
        source.write_text(text.replace("[", "[ "), encoding="utf-8")
        command, variables = system.speech_command(source, target, voice)
        try:
            done = subprocess.run(command, env=os.environ | variables, capture_output=True, check=False)
        except FileNotFoundError:
            install = system.install_hint(brew="", winget="", apt="espeak-ng")
            raise OrvimaError("unavailable", f"{command[0]} was not found. Install it: {install}") from None
        if done.returncode or not target.exists():
            cause = done.stderr.decode(errors="replace").strip()[:300]
            raise OrvimaError("unavailable", f"The system's voice failed: {cause} Check ORVIMA_VOICE_NAME.")
        return target.read_bytes()


@lru_cache(maxsize=1)
def _whisper(name: str) -> Any:
    from faster_whisper import WhisperModel, available_models

    advice = "ORVIMA_WHISPER_MODEL takes a size, such as tiny, base or small, or a folder that holds a model.bin."
    is_folder = Path(name).is_dir()
    if not is_folder and name not in available_models() and not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise OrvimaError("unavailable", f"There is no Whisper model {name!r}. {advice}")
    # Contact Hugging Face only if the model is not on this machine.
    for local in (True, False):
        try:
            return WhisperModel(name, device="cpu", compute_type="int8", local_files_only=local)
        except Exception as error:
            cause = f"{type(error).__name__}: {' '.join(str(error).split())[:120]}"
    problem = (
        "could not be loaded, and may be damaged"
        if is_folder
        else "is not on this machine, and could not be downloaded from Hugging Face. Check the network and try again"
    )
    raise OrvimaError("unavailable", f"The Whisper model {name!r} {problem}. {advice} ({cause})")


def _transcribe(name: str, samples: Samples, language: str | None, whole: bool = True) -> Reply:
    """Transcribe. Unless the samples are `whole`, a last segment that may be cut off is left for the next call."""
    whisper = _whisper(name)
    if language and language not in whisper.supported_languages:
        raise OrvimaError("bad_argument", f"Whisper has no language {language!r}. Give a code such as en, or none.")
    # Whisper invents words from silence, so the voice activity filter removes silence first.
    found, info = whisper.transcribe(samples, language=language, vad_filter=True, condition_on_previous_text=False)
    segments, seconds = list(found), len(samples) / _WHISPER_RATE
    if not whole and len(segments) > 1 and segments[-1].end > seconds - 2:
        seconds = segments.pop().start
    text = "".join(each.text for each in segments).strip()
    heard = {"language": info.language, "transcript": text} if text else {"note": "No speech was heard."}
    return heard | {"seconds": round(seconds, 2)}
