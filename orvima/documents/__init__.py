"""Turns PDFs, spreadsheets, Word files and text into lines.

The hub imports only `model.py` and `paging.py`. The rest runs in a worker's process, starting from `jobs.py`.
"""
