"""Checks a package-lock.json: deny.toml allows each licence, and no package has its own source."""

import json
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

POLICY = tomllib.loads((Path(__file__).parent.parent / "deny.toml").read_text())

# No npm package is part of a release, so these are allowed here and not in a crate.
NPM_ONLY = {"Artistic-2.0", "BlueOak-1.0.0", "CC-BY-3.0", "CC-BY-4.0", "OFL-1.1", "Python-2.0"}
ALLOWED = {*POLICY["licenses"]["allow"], *NPM_ONLY}

# What the licence file or README says, of packages whose entry in the lock has no SPDX expression.
FROM_LICENCE_FILES = {
    "@bytecodealliance/componentize-js": "Apache-2.0 WITH LLVM-exception",
    "@modelcontextprotocol/inspector": "Apache-2.0 AND MIT AND CC-BY-4.0",
    "@modelcontextprotocol/server-everything": "MIT",
    "busboy": "MIT",
    "cli-table": "MIT",
    "passport-http-bearer": "MIT",
    "passport-oauth2-client-password": "MIT",
    "passport-strategy": "MIT",
    "pause": "MIT",
    "qrcode-terminal": "Apache-2.0",
    "streamsearch": "MIT",
    "todomvc": "MIT",
}


def is_allowed(expression: str) -> bool:
    """An expression with inner brackets is refused, and left for a person to read."""
    flat = expression.removeprefix("(").removesuffix(")")
    if "(" in flat or ")" in flat:
        return False
    return any(ALLOWED.issuperset(choice.split(" AND ")) for choice in flat.split(" OR "))


def problems(lock: Path) -> Iterator[str]:
    for path, package in json.loads(lock.read_text())["packages"].items():
        if not path:
            continue
        name = package.get("name") or path.rpartition("node_modules/")[2]
        licence = str(package.get("license"))
        if not is_allowed(licence) and not is_allowed(FROM_LICENCE_FILES.get(name, "")):
            yield f"{name} has the licence {licence}. Replace it, or see docs/releasing.md."
        if "resolved" in package:
            yield f"{name} has a `resolved` URL. Lock it with --omit-lockfile-registry-resolved."


sys.exit("\n".join(f"error: {sys.argv[1]}: {text}" for text in problems(Path(sys.argv[1]))) or 0)
