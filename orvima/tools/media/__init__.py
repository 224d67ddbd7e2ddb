"""The `media` toolset: search and transcripts through yt-dlp, and playback in a tab."""
