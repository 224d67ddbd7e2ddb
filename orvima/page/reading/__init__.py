"""Messages that read a tab or find an element in it, and change nothing."""
