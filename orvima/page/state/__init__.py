"""What is known about one tab: its frames, documents, refs, logs and live picture."""
