"""Collects the rows of a table or a list over several pages, for `browse_extract`."""
