"""The `voice` toolset: speaking through Edge TTS or the system's voice, and listening through Whisper."""
