"""A document's tables as data. This runs in the hub."""

import attrs

from orvima.documents.model import DocumentLine, Excerpt, Position


@attrs.define
class FoundTable:
    header: tuple[str, ...]
    start: Position
    rows: list[tuple[Position, DocumentLine]] = attrs.Factory(list)

    @property
    def size(self) -> int:
        return len(self.header) * len(self.rows)


def tables_in(excerpt: Excerpt) -> list[FoundTable]:
    """A table that goes on over a PDF's pages is one table, without the headers that it repeats."""
    tables = [FoundTable(excerpt.header.cells, excerpt.lines[0][0])] if excerpt.header and excerpt.lines else []
    new_page = False
    for position, line in excerpt.lines:
        if line.kind == "part":
            new_page = not line.is_sheet
        elif line.kind == "row":
            tables[-1].rows.append((position, line))
        elif line.kind == "header":
            if not (new_page and tables and continues(tables[-1].header, line.cells)):
                tables.append(FoundTable(line.cells, position))
            new_page = False
    return tables


def continues(earlier: tuple[str, ...], header: tuple[str, ...]) -> bool:
    return header == earlier or (len(header) == len(earlier) and not any(header))


def main_table(tables: list[FoundTable]) -> FoundTable:
    """The largest of those that start on the first page or sheet that has any. An address block is a table too."""
    # A cover sheet's few lines of text are a table only in form.
    tables = [each for each in tables if each.rows and len(each.header) > 1] or tables
    return max((each for each in tables if each.start[0] == tables[0].start[0]), key=lambda each: each.size)
