"""A browser for pages with no scripts, made of their HTML alone.

It stands where Chromium does, at the far end of a CDP connection, and answers the calls of `page/script/main.js` in
Python. So sessions, tabs, verdicts and the gate run on it unchanged.
"""
