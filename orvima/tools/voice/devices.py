"""The speakers and the microphone, through PortAudio."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from orvima import system
from orvima.errors import OrvimaError
from orvima.tools.voice.sound import Samples, resampled


@contextmanager
def _device(kind: Literal["input", "output"]) -> Iterator[tuple[Any, int]]:
    """The library, and the rate of the default device, which may take no other."""
    try:
        import sounddevice
    except OSError:
        install = system.install_hint(brew="portaudio", winget="", apt="libportaudio2")
        raise OrvimaError("unavailable", f"PortAudio was not found. Install it: {install}") from None
    try:
        yield sounddevice, int(sounddevice.query_devices(kind=kind)["default_samplerate"])
    except sounddevice.PortAudioError as error:
        what = "microphone" if kind == "input" else "speaker"
        raise OrvimaError("unavailable", f"No {what} could be opened ({error}).") from None


def play(samples: Samples, rate: int) -> None:
    with _device("output") as (sounddevice, own_rate), sounddevice.OutputStream(own_rate, channels=1) as stream:
        stream.write(resampled(samples, rate, own_rate))


def record(seconds: float, rate: int) -> Samples:
    with _device("input") as (sounddevice, own_rate), sounddevice.InputStream(own_rate, channels=1) as stream:
        samples = stream.read(int(seconds * own_rate))[0][:, 0]
    if not samples.any():  # Which is what macOS and Windows give a program that they have not allowed.
        raise OrvimaError(
            "unavailable",
            "The microphone gave only silence. Unmute it, and allow it in the system's privacy settings.",
        )
    return resampled(samples, own_rate, rate)
