"""What is streamed to viewers."""
