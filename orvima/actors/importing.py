"""Loads a slow module without stopping the actors that are running."""

import gc
import importlib

import trio


async def import_in_thread(module: str) -> None:
    gc.disable()  # Importing makes little garbage, and collecting meanwhile only slows it.
    try:
        await trio.to_thread.run_sync(importlib.import_module, module)
    finally:
        gc.enable()
