"""Writes unicode.db for Datasette: a table of the first 5,000 named characters."""

import itertools
import sqlite3
import sys
import unicodedata

named = (chr(code) for code in range(sys.maxunicode) if unicodedata.name(chr(code), ""))
rows = (
    (ord(c), c, unicodedata.name(c), unicodedata.category(c), unicodedata.bidirectional(c))
    for c in itertools.islice(named, 5000)
)
with sqlite3.connect("unicode.db") as database:
    database.execute(
        "create table characters"
        " (code integer primary key, glyph text, name text, category text, direction text)"
    )
    database.executemany("insert into characters values (?, ?, ?, ?, ?)", rows)
