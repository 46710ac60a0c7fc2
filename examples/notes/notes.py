"""An interceptor that adds the tool `notes`, and passes every other call on."""

import json
from datetime import UTC, datetime

from componentize_py_types import Err
from wit_world import exports
from wit_world.imports import kv
from wit_world.imports import next as chain
from wit_world.imports.types import Call, Reply

KEY = "notes@1"


def reply_with(text: str, *, is_error: bool = False) -> Reply:
    reply = Reply()
    reply.set_text(text)
    reply.set_error(is_error)
    return reply


class Interceptor(exports.Interceptor):
    # The bindings make a new object for each entry, so what `init` learns is kept on the class.
    scope = kv.Scope.SESSION

    def init(self, config: str) -> None:
        if json.loads(config).get("shared"):
            Interceptor.scope = kv.Scope.SHARED

    def handle(self, call: Call) -> Reply:
        # Handles are the host's, and `with` gives this one back.
        with call:
            if call.tool() != "notes":
                return chain.run(call)
            note = json.loads(call.arguments()).get("add")
        if not isinstance(note, str | None):
            return reply_with("`add` must be a string.", is_error=True)
        try:
            return reply_with("\n".join(self.notes_with(note)) or "There are no notes yet.")
        except Err as refusal:
            return reply_with(str(refusal.value), is_error=True)

    def notes_with(self, note: str | None) -> list[str]:
        notes: list[str] = json.loads(kv.get(self.scope, KEY) or "[]")
        if note:
            notes.append(f"{datetime.now(UTC):%Y-%m-%d %H:%M} {' '.join(note.split())}")
            kv.set(self.scope, KEY, json.dumps(notes, ensure_ascii=False))
        return notes

    def tools(self, tools: str) -> str:
        return tools

    def on_event(self, name: str, detail: str) -> None:
        pass
