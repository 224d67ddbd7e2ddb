"""Finding, installing and calling the other programs that toolsets use."""

import os
from pathlib import Path

from orvima.system.platforms import MAC, WINDOWS


def program_folders(windows_folder: str) -> list[str]:
    """Where installers put a program, since an app started from the desktop gets a short PATH."""
    if not WINDOWS:
        return ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/usr/bin", "/snap/bin"]
    drive, home = os.environ.get("SYSTEMDRIVE", "C:"), Path.home()
    local = os.environ.get("LOCALAPPDATA", home / "AppData/Local")
    roots = (f"{drive}/Program Files", f"{drive}/Program Files (x86)", local, f"{local}/Programs")
    shims = (f"{local}/Microsoft/WinGet/Links", f"{home}/scoop/shims", f"{drive}/ProgramData/chocolatey/bin")
    return [*(f"{root}/{windows_folder}" for root in roots), *shims]


def install_hint(*, brew: str, winget: str, apt: str) -> str:
    return f"brew install {brew}" if MAC else f"winget install {winget}" if WINDOWS else f"sudo apt install {apt}"


def speech_command(text: Path, wav: Path, voice: str | None) -> tuple[list[str], dict[str, str]]:
    """A command, and variables for it, that has the system's own voice read a UTF-8 file into a WAV file."""
    if WINDOWS:
        script = (
            "$ErrorActionPreference = 'Stop'; Add-Type -AssemblyName System.Speech; "
            "$s = New-Object System.Speech.Synthesis.SpeechSynthesizer; "
            "if ($env:SAY_VOICE) { $s.SelectVoice($env:SAY_VOICE) }; $s.SetOutputToWaveFile($env:SAY_WAV); "
            "$s.Speak([IO.File]::ReadAllText($env:SAY_TEXT)); $s.Dispose()"
        )
        shell = Path(os.environ.get("SYSTEMROOT", "C:/Windows")) / "System32/WindowsPowerShell/v1.0/powershell.exe"
        variables = {"SAY_TEXT": str(text), "SAY_WAV": str(wav), "SAY_VOICE": voice or ""}
        return [str(shell), "-NoProfile", "-NonInteractive", "-Command", script], variables
    program = ["/usr/bin/say", "--data-format=LEI16@22050", "-o"] if MAC else ["espeak-ng", "-w"]
    return [*program, str(wav), "-f", str(text), *(["-v", voice] if voice else [])], {}
