"""Take the prose out of PDF, Word and HTML files.

In: a file. Out: its text, without what the format marks as no part of it; or `Unreadable`.
Start with `formats.py`, which picks a reader by the file's ending.
"""
