"""Reads a PDF: its words and where they stand, then its columns, paragraphs and tables."""
