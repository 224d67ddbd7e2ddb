"""Makes the calls on its stdin through the Python SDK that is installed, 1.x or 2.x, and prints the results."""

import json
import os
import sys

import anyio
import mcp
from mcp.client.stdio import stdio_client


async def relay(client):
    assert (await client.list_tools()).tools
    while line := await anyio.to_thread.run_sync(sys.stdin.readline):
        result = await client.call_tool(**json.loads(line))
        print(result.model_dump_json(by_alias=True), flush=True)


async def main():
    server = mcp.StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    if hasattr(mcp, "Client"):
        async with mcp.Client(server) as client:
            await relay(client)
    else:
        async with stdio_client(server) as streams, mcp.ClientSession(*streams) as client:
            await client.initialize()
            await relay(client)


anyio.run(main)
