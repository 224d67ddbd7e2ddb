"""The voice tools."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction, Tier, always
from orvima.settings import Settings
from orvima.tools import paths
from orvima.tools.call import Call
from orvima.tools.child import Remote
from orvima.tools.declaration import Args, Effect, tool
from orvima.tools.extras import VOICE
from orvima.tools.voice.styles import STYLES, Engine, StyleName
from orvima.tools.worker import Worker

if TYPE_CHECKING:
    from orvima.tools.voice import jobs
else:
    jobs = Remote("orvima.tools.voice.jobs")

_SPEAK_SECONDS = 120
# The first call downloads the model, and a slow machine transcribes no faster than speech.
_WHISPER_SECONDS = 900
_DEFAULT_DURATION = 5
StyleArg = Annotated[StyleName, BeforeValidator(lambda name: str(name).strip().lower())]


class VoiceWorker(Worker):
    """One worker both speaks and listens, so that the microphone never records the speaker."""

    extra = VOICE


class _Chosen:
    """The style that the session has set."""

    style: StyleName = "neutral"


def _engine(settings: Settings) -> Engine:
    kind, name, url = (settings.variables.get(f"ORVIMA_VOICE_{each}", "").strip() for each in ("ENGINE", "NAME", "URL"))
    if kind.lower() not in ("", "edge", "offline"):  # A misspelt "offline" must not send the text out.
        raise OrvimaError("unavailable", f"ORVIMA_VOICE_ENGINE is {kind!r}; set edge or offline.")
    return Engine(kind.lower() == "offline", name or None, url or None)


class SayArgs(Args):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000)]
    style: StyleArg | None = None
    play: bool = True


@tool(
    "voice_say",
    Effect.MOVES,
    "Speak text aloud and save it as a WAV file. The text is sent to Microsoft (Edge TTS), unless the user has set "
    "the offline voice.",
)
async def say(call: Call, args: SayArgs) -> Reply:
    settings, voice = call.dispatcher.settings, call.dispatcher.helper(VoiceWorker)
    engine, style = _engine(settings), args.style or call.dispatcher.kept(_Chosen).style
    VOICE.require(settings, "av", "numpy", *([] if engine.offline else ["edge_tts"]))
    path = paths.fresh("speech.wav", settings)
    try:
        seconds = await voice.run(partial(jobs.speak, args.text, STYLES[style], engine, path), _SPEAK_SECONDS)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    saved = {"path": str(path), "seconds": round(seconds, 1), "style": style}
    saved["engine"] = "offline" if engine.offline else "edge"
    call.so_far.update(saved)
    if args.play:
        try:
            await call.pause_point()
            await voice.run(partial(jobs.play, path), seconds + 30)
        except OrvimaError as error:
            return saved | {"played": False, "note": f"It was saved, but not played. {error}"}
    return saved | {"played": args.play}


class ListenArgs(Args):
    duration: Annotated[float, Field(ge=0.5, le=300)] | None = None
    audio_path: Annotated[str, Field(min_length=1, max_length=2000)] | None = None
    start: Annotated[float, Field(ge=0, le=1_000_000)] = 0
    language: Annotated[str, StringConstraints(to_lower=True, max_length=10)] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.duration and self.audio_path:
            raise ValueError("give duration, for the microphone, or audio_path, not both")
        return self

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        if self.audio_path:
            return ()
        VOICE.require(call.dispatcher.settings)
        judge = always(Tier.OUTWARD, "This opens the microphone, and gives the AI what is said.")
        what = f"listen for {self.duration or _DEFAULT_DURATION:g} s"
        return [ProposedAction(site="microphone", what=what, judge=judge)]


@tool(
    "voice_listen",
    Effect.READS,
    "Transcribe an audio file or, once the user approves, duration seconds (5) of the microphone. All local.",
)
async def listen(call: Call, args: ListenArgs) -> Reply:
    settings, voice = call.dispatcher.settings, call.dispatcher.helper(VoiceWorker)
    VOICE.require(settings, "av", "numpy", "faster_whisper", *([] if args.audio_path else ["sounddevice"]))
    model, language = _model(settings), (args.language or "").partition("-")[0] or None
    if args.audio_path:
        path = paths.readable(args.audio_path, settings)
        return await voice.run(partial(jobs.transcribe_file, model, path, args.start, language), _WHISPER_SECONDS)
    # Load the model first, so that a failure comes before the user has spoken.
    await call.progress("Loading the speech model")
    await voice.run(partial(jobs.load, model), _WHISPER_SECONDS)
    await call.before_input()
    await call.progress("Listening")
    job = partial(jobs.transcribe_microphone, model, args.duration or _DEFAULT_DURATION, language)
    return await voice.run(job, _WHISPER_SECONDS)


def _model(settings: Settings) -> str:
    name = settings.variables.get("ORVIMA_WHISPER_MODEL", "").strip() or "base"
    folder = settings.cwd / Path(name).expanduser()
    return str(folder) if (folder / "model.bin").is_file() else name


class StyleArgs(Args):
    style: StyleArg


@tool("voice_set_style", Effect.MOVES, "Set the style that voice_say uses in this session.")
async def set_style(call: Call, args: StyleArgs) -> Reply:
    call.dispatcher.kept(_Chosen).style = args.style
    return {"style": args.style}


@tool("voice_list_styles", Effect.READS, "List the voice's styles, and the current one.")
async def list_styles(call: Call, args: Args) -> Reply:
    styles = [f"{name}: {style.description}" for name, style in STYLES.items()]
    return {"style": call.dispatcher.kept(_Chosen).style, "styles": styles}


TOOLS = (say, listen, set_style, list_styles)
