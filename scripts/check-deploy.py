"""Checks that the files in deploy/ agree with each other and with the pinned versions."""

import json
import re
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parent.parent


def read(path: str) -> str:
    return (ROOT / path).read_text()


dockerfile = read("deploy/Dockerfile")
agent = yaml.safe_load(read("deploy/agent.yaml"))
service = yaml.safe_load(read("deploy/azure.yaml"))["services"][agent["name"]]
variables = {entry["name"]: entry["value"] for entry in agent["environment_variables"]}
upstream = json.loads(read("host/src/upstream/pinned.json"))["version"]
cli = json.loads(read("tests/agent/package.json"))["dependencies"]["@playwright/cli"]
settings = read("host/src/config/names.rs")
copied = re.findall(r"^COPY (?!--)(.+) \S+$", dockerfile, re.MULTILINE)

CHECKS = {
    "both manifests give the same kind and protocols": all(
        agent[key] == service[key] for key in ("kind", "protocols")
    ),
    "both give the same resources": agent["resources"] == service["container"]["resources"],
    "both give the same variables": variables == service["env"],
    "every variable is a setting": all(
        f'"{name.removeprefix("PWPROXY_")}"' in settings for name in variables
    ),
    "the image has the pinned Playwright MCP": f"@playwright/mcp@{upstream} " in dockerfile,
    "the image has the tested playwright-cli": f"@playwright/cli@{cli} " in dockerfile,
    "the image does not run as root": re.search(r"^USER [1-9]", dockerfile, re.MULTILINE),
    "all that it copies exists": all((ROOT / path).exists() for path in " ".join(copied).split()),
}
failed = [f"error: not true of deploy/: {what}" for what, holds in CHECKS.items() if not holds]
sys.exit("\n".join(failed) or 0)
