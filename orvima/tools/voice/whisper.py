"""Speech to text, on this machine."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from orvima.errors import OrvimaError, Reply
from orvima.tools.voice.sound import Samples

RATE = 16_000


@lru_cache(maxsize=1)
def model(name: str) -> Any:
    from faster_whisper import WhisperModel, available_models

    advice = "ORVIMA_WHISPER_MODEL takes a size, such as tiny, base or small, or a folder that holds a model.bin."
    is_folder = Path(name).is_dir()
    if not is_folder and name not in available_models() and not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise OrvimaError("unavailable", f"There is no Whisper model {name!r}. {advice}")
    # The hub is asked only for a model that is not here yet.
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


def transcribe(name: str, samples: Samples, language: str | None, whole: bool = True) -> Reply:
    """If the samples are not `whole`, the last words may be cut: `seconds` then stops short of them."""
    whisper = model(name)
    if language and language not in whisper.supported_languages:
        raise OrvimaError("bad_argument", f"Whisper has no language {language!r}. Give a code such as en, or none.")
    # Whisper makes words up from silence, so that is taken out first.
    found, info = whisper.transcribe(samples, language=language, vad_filter=True, condition_on_previous_text=False)
    segments, seconds = list(found), len(samples) / RATE
    if not whole and len(segments) > 1 and segments[-1].end > seconds - 2:
        seconds = segments.pop().start
    text = "".join(each.text for each in segments).strip()
    heard = {"language": info.language, "transcript": text} if text else {"note": "No speech was heard."}
    return heard | {"seconds": round(seconds, 2)}
