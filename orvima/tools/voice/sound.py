"""Audio as mono samples: decoding, styling, saving, playing and recording. PyAV bundles FFmpeg's libraries."""

import wave
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal

import av
import av.filter
import numpy as np
from numpy.typing import NDArray

from orvima import system
from orvima.errors import OrvimaError
from orvima.tools.voice.styles import Style

Samples = NDArray[np.float32]
SPEECH_RATE = 24_000


def decoded(file: BinaryIO, rate: int, start: float = 0, seconds: float = float("inf")) -> Samples:
    chunks, at = [np.zeros(0, np.float32)], 0
    try:
        for chunk in _chunks(file, rate):
            if at + len(chunk) > start * rate:
                chunks.append(chunk[max(0, int(start * rate) - at) :])
            at += len(chunk)
            if at >= (start + seconds) * rate:
                break
    except av.FFmpegError as error:
        raise OrvimaError("bad_argument", f"That is not audio that can be read: {error.strerror}.") from None
    return np.concatenate(chunks)


def _chunks(file: BinaryIO, rate: int) -> Iterator[Samples]:
    # With no protocol allowed, a playlist cannot fetch what it names.
    with av.open(file, "r", options={"protocol_whitelist": "none"}, metadata_errors="ignore") as container:
        if not container.streams.audio:
            raise OrvimaError("bad_argument", "That file has no sound in it.")
        resampler = av.AudioResampler("flt", "mono", rate)
        for packet in container.demux(container.streams.audio[0]):
            with suppress(av.InvalidDataError):  # A recording may end in the middle of a packet.
                for frame in packet.decode():
                    assert isinstance(frame, av.AudioFrame)
                    yield from map(_samples, resampler.resample(frame))
        yield from map(_samples, resampler.resample(None))


def _samples(frame: av.AudioFrame) -> Samples:
    return np.asarray(frame.to_ndarray()[0], np.float32)


def styled(samples: Samples, style: Style) -> Samples:
    shift = (f"asetrate={SPEECH_RATE * style.pitch:.0f}", f"aresample={SPEECH_RATE}")
    result = _filtered(samples, SPEECH_RATE, (*shift, f"atempo={style.tempo / style.pitch}", *style.effects))
    return result * np.float32(0.9 / max(float(np.abs(result).max(initial=0)), 0.1))


def resampled(samples: Samples, rate: int, to: int) -> Samples:
    return _filtered(samples, rate, (f"aresample={to}",))


def _filtered(samples: Samples, rate: int, filters: tuple[str, ...]) -> Samples:
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add("abuffer", f"sample_rate={rate}:sample_fmt=flt:channel_layout=mono"),
        *(graph.add(*each.split("=", 1)) for each in (*filters, "aformat=sample_fmts=flt")),
        graph.add("abuffersink"),
    ).configure()
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", "mono")
    frame.sample_rate, frame.pts = rate, 0
    graph.push(frame)
    graph.push(None)
    chunks = [samples[:0]]
    with suppress(EOFError):
        while isinstance(pulled := graph.pull(), av.AudioFrame):
            chunks.append(_samples(pulled))
    return np.concatenate(chunks)


def save(samples: Samples, path: Path) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SPEECH_RATE, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())


@contextmanager
def _device(kind: Literal["input", "output"]) -> Iterator[tuple[Any, int]]:
    """Yield the sounddevice module and the default device's sample rate, which may be the only one it accepts."""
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
    if not samples.any():  # macOS and Windows give silence to a program without microphone permission.
        raise OrvimaError(
            "unavailable", "The microphone gave only silence. Unmute it, and allow it in the system's privacy settings."
        )
    return resampled(samples, own_rate, rate)
