"""The tool that prints a tab into the downloads folder."""

from typing import Annotated

import trio
from pydantic import AfterValidator

from orvima.cdp.downloads import Download
from orvima.errors import OrvimaError, Reply
from orvima.page.reading.printing import Print
from orvima.tools.browse.arguments import Short
from orvima.tools.browse.saving import file_name
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, PageArgs, tool


class PrintArgs(PageArgs):
    save_as: Annotated[Short, AfterValidator(file_name)] | None = None


@tool("browse_save_pdf", Effect.MOVES, "Print the tab to a PDF file.")
async def save_pdf(call: Call, args: PrintArgs) -> Reply:
    """It goes in the downloads folder, named after the page's title unless `save_as` gives a name."""
    printed = await call.ask(Print())
    name = args.save_as or printed.name
    file = Download(name if name.lower().endswith(".pdf") else f"{name}.pdf", call.dispatcher.settings.download_dir)
    await trio.to_thread.run_sync(file.write, printed.data)
    if file.state != "saved":
        raise OrvimaError("unavailable", f"The PDF was not saved: {file.problem}. Set ORVIMA_DOWNLOAD_DIR.")
    return {"verified": True, "path": str(file.path), "size": file.size}


TOOLS = (save_pdf,)
