"""Text to audio, by Microsoft's service or by the system's own voice."""

import asyncio
import os
import subprocess
import tempfile
from pathlib import Path

from orvima import system
from orvima.errors import OrvimaError


def edge(text: str, voice: str, endpoint: str | None) -> bytes:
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


def offline(text: str, voice: str | None) -> bytes:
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
