"""Messages that act on a tab: pointer, keyboard, files, navigation, scripts and waiting."""
