"""Which engine speaks, and how each style sounds."""

from typing import Literal, NamedTuple

StyleName = Literal["neutral", "calm", "ultron"]


class Engine(NamedTuple):
    offline: bool
    voice: str | None
    endpoint: str | None


class Style(NamedTuple):
    description: str
    # A multilingual voice reads any language that it is given.
    edge_voice: str
    # Factors that Orvima applies itself, so that a style sounds the same from either engine.
    pitch: float = 1
    tempo: float = 1
    # FFmpeg's audio filters.
    effects: tuple[str, ...] = ()


STYLES: dict[StyleName, Style] = {
    "neutral": Style("A plain voice at an ordinary pace.", "en-US-EmmaMultilingualNeural"),
    "calm": Style("Slower and softer.", "en-US-AvaMultilingualNeural", tempo=0.88, effects=("treble=g=-4",)),
    "ultron": Style(
        "Deep and metallic, with reverb.",
        "en-US-AndrewMultilingualNeural",
        pitch=0.8,
        tempo=0.94,
        effects=(
            "aecho=0.8:0.7:7|11:0.4|0.25",  # Echoes this short ring like metal.
            "equalizer=f=2600:t=q:w=3:g=7",
            "equalizer=f=500:t=q:w=1:g=-3",
            "bass=g=4",
            "aecho=0.9:0.9:53|97|151|233:0.3|0.22|0.15|0.08",
        ),
    ),
}
