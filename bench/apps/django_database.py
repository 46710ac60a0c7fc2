"""Reads or resets the admin site's database without going through the site.

Usage: django_database.py email USERNAME | reset
"""

import sqlite3
import sys

with sqlite3.connect("admin.db") as database:
    if sys.argv[1] == "email":
        query = "select email from auth_user where username = ?"
        print(database.execute(query, [sys.argv[2]]).fetchone()[0])
    else:
        database.execute("delete from django_session")
        database.execute("delete from django_admin_log")
        database.execute("update auth_user set email = username || '@example.com'")
