"""Orvima gives any AI hands in the user's own browser."""

__version__ = "0.1.0"
