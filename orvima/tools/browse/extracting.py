"""The tool that gives a page's content as text or as data."""

from orvima.errors import Reply
from orvima.page.reading.content import Read
from orvima.tools.browse import documents
from orvima.tools.browse.reading import ReadArgs
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, tool


class ExtractArgs(ReadArgs, documents.FileArgs):
    pass


@tool("browse_extract", Effect.READS, "The main content, or one element, as Markdown with tables and link URLs.")
async def extract(call: Call, args: ExtractArgs) -> Reply:
    if args.path:
        return await documents.read_file(call, args.path, args.cursor, args.max_chars)
    return await call.ask(Read(call.element, args.cursor, args.max_chars, markdown=True))


TOOLS = (extract,)
