"""Makes a session long, by repeating its stored calls: python3 long-session.py DATABASE SESSION CALLS

Each copy's arguments get its number, as `"copy": "n123."`, so that a search can find one.
"""

import json
import sqlite3
import sys
import uuid


def insert(database: sqlite3.Connection, table: str, row: sqlite3.Row, **changes: object) -> int | None:
    values = {**dict(row), **changes}
    places = ", ".join("?" * len(values))
    return database.execute(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({places})", [*values.values()]).lastrowid


def lengthen(database: sqlite3.Connection, session: str, calls: int) -> None:
    turns = database.execute("SELECT * FROM turns WHERE session_id = ? ORDER BY seq", [session]).fetchall()
    for number in range(len(turns) + 1, calls + 1):
        turn, new_id = turns[(number - 1) % len(turns)], str(uuid.uuid4())
        request = database.execute("SELECT * FROM requests WHERE id = ?", [turn["id"]]).fetchone()
        arguments = json.dumps({**json.loads(request["arguments"]), "copy": f"n{number}."})
        insert(database, "turns", turn, seq=None, id=new_id)
        seq = insert(database, "requests", request, seq=None, id=new_id, ref_id=new_id[:13], arguments=arguments)
        for response in database.execute("SELECT * FROM responses WHERE request = ?", [request["seq"]]).fetchall():
            insert(database, "responses", response, request=seq)


if __name__ == "__main__":
    with sqlite3.connect(sys.argv[1], timeout=30) as connection:
        connection.row_factory = sqlite3.Row
        lengthen(connection, sys.argv[2], int(sys.argv[3]))
