"""Orders a part with the official Python SDK: python_sdk.py MODE PWPROXY_OR_URL PAGE PART"""

import asyncio
import json
import os
import re
import sys

from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth


async def main(mode, server, page, part):
    if server.startswith("http://"):
        client = Client(server, mode=mode, auth=BearerAuth(os.environ["PWPROXY_TOKEN"]))
    else:
        client = Client(StdioServerParameters(command=server, env=dict(os.environ)), mode=mode)

    async def call(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result
        return result.content[0].text

    async with client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        view = await call("browser_navigate", url=page)
        refs = dict(re.findall(r'"(\w+)" \[ref=(\w+)\]', view))
        await call("browser_type", target=refs["Part"], text=part)
        reply = await call("browser_click", target=refs["Order"])
        print(json.dumps({"version": client.protocol_version, "tools": tools, "reply": reply}))


asyncio.run(main(*sys.argv[1:]))
