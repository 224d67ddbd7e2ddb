"""Excel's workbooks, with each value as its format shows it. Nothing is calculated and no macro runs."""

import io
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from datetime import date, time, timedelta
from typing import Any

from orvima.documents.model import DocumentLine, Ocr, Opened, encrypted, unreadable
from orvima.documents.number_formats import REGIONAL, shown
from orvima.documents.parts import Hidden, sheet_lines, styled

_MOST_CELLS = 20_000_000
# A sheet's cells that hold something, by row and column.
Cells = dict[int, dict[int, str]]

warnings.filterwarnings("ignore", module="openpyxl")


def _grid(cells: Cells, hidden_rows: set[int], hidden_columns: set[int]) -> Iterator[list[str]]:
    """Only the columns in use are kept, so that one cell in a far corner costs nothing."""
    columns = sorted({column for row in cells.values() for column in row} - hidden_columns)
    if len(columns) * len(cells) > _MOST_CELLS:
        raise unreadable(f"a sheet has over {_MOST_CELLS:,} cells")
    for number in sorted(cells.keys() - hidden_rows):
        if number - 1 not in cells:
            yield []
        yield [cells[number].get(column, "") for column in columns]


def _fill_down(cells: Cells, merged: Iterable[tuple[range, int]]) -> None:
    """A cell that spans rows is read in each that holds anything. `merged` has the rows and the column of each."""
    for rows, column in merged:
        if text := cells.get(rows.start, {}).get(column):
            for number in rows:
                if number in cells:
                    cells[number][column] = text


class _Sheets(Opened):
    _sheets: list[Any]
    _hidden_sheets: int

    def __len__(self) -> int:
        return len(self._sheets)

    def lines(self, part: int, ocr: Ocr | None) -> list[DocumentLine]:
        name, cells, rows, columns = self._read(self._sheets[part])
        rows &= cells.keys()
        columns &= {column for row in cells.values() for column in row}
        hidden = Hidden(0 if part else self._hidden_sheets, len(rows), len(columns))
        return sheet_lines(name, part, len(self), _grid(cells, rows, columns), hidden)

    @abstractmethod
    def _read(self, sheet: Any) -> tuple[str, Cells, set[int], set[int]]:
        """A sheet's name, its cells, and its hidden rows and columns."""


class Workbook(_Sheets):
    """An .xlsx file."""

    def __init__(self, data: bytes) -> None:
        from openpyxl import load_workbook

        self._book: Any = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        self._sheets = [each for each in self._book.worksheets if each.sheet_state == "visible"]
        self._hidden_sheets = len(self._book.worksheets) - len(self._sheets)

    def _read(self, sheet: Any) -> tuple[str, Cells, set[int], set[int]]:
        # The public reader that streams knows nothing of hidden rows, or of formulas that have no value yet.
        from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

        class Parser(WorkSheetParser):  # type: ignore[misc]
            def parse_cell(self, element: Any) -> Any:
                cell = super().parse_cell(element)
                if cell["value"] is None and element.get("t") != "str" and (formula := element.findtext(FORMULA_TAG)):
                    cell["value"] = f"={formula} (not calculated)"
                return cell

        codes, is_1904 = self._format_codes(), self._book.epoch.year == 1904
        struck = {at for at, style in enumerate(self._book._cell_styles) if self._book._fonts[style.fontId].strike}
        cells: Cells = {}
        with sheet._get_source() as source:
            parser = Parser(source, sheet._shared_strings, data_only=True)
            for number, row in parser.parse():
                texts = {
                    each["column"]: _marked(text, each["style_id"] in struck)
                    for each in row
                    if each["value"] is not None
                    and (text := _text(each["value"], codes.get(each["style_id"], ""), is_1904))
                }
                if texts:
                    cells[number] = texts
        merged = parser.merged_cells.mergeCell if parser.merged_cells else ()
        _fill_down(cells, ((range(each.min_row, each.max_row + 1), each.min_col) for each in merged))
        rows = {int(number) for number, each in parser.row_dimensions.items() if _is_hidden(each)}
        ranges = (each for each in parser.column_dimensions.values() if _is_hidden(each))
        columns = {at for each in ranges for at in range(int(each["min"]), min(int(each["max"]), 16384) + 1)}
        return sheet.title, cells, rows, columns

    def _format_codes(self) -> dict[int, str]:
        from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE

        custom = enumerate(self._book._number_formats, BUILTIN_FORMATS_MAX_SIZE)
        codes = BUILTIN_FORMATS | {44: '"$"#,##0.00;("$"#,##0.00);"$"-'} | REGIONAL | dict(custom)
        return {at: codes.get(style.numFmtId, "") for at, style in enumerate(self._book._cell_styles)}


def _is_hidden(attributes: dict[str, str]) -> bool:
    return attributes.get("hidden") in ("1", "true")


def _marked(text: str, is_struck: bool) -> str:
    return styled([(text, "struck")]) if is_struck else text


def _text(value: object, code: str, is_1904: bool) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return shown(value, code, is_1904)
    if isinstance(value, date | time | timedelta):
        return str(value).removesuffix(" 00:00:00")
    return str(value).replace("_x000D_", "").strip()


class OldWorkbook(_Sheets):
    """An .xls file."""

    def __init__(self, data: bytes) -> None:
        import xlrd

        try:
            self._book = xlrd.open_workbook(
                file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
            )
        except xlrd.XLRDError as error:
            raise (encrypted() if "encrypted" in str(error) else error) from None
        self._sheets = [each for each in self._book.sheets() if not each.visibility]
        self._hidden_sheets = self._book.nsheets - len(self._sheets)

    def _read(self, sheet: Any) -> tuple[str, Cells, set[int], set[int]]:
        import xlrd

        book = self._book
        codes = {key: each.format_str or "" for key, each in book.format_map.items()} | REGIONAL
        cells: Cells = {}
        for number in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(number)):
                value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    value = xlrd.error_text_from_code.get(value, "#ERROR")
                style = book.xf_list[cell.xf_index]
                if text := _text(value, codes.get(style.format_key, ""), bool(book.datemode)):
                    cells.setdefault(number, {})[column] = _marked(text, book.font_list[style.font_index].struck_out)
        _fill_down(cells, ((range(top, end), left) for top, end, left, _ in sheet.merged_cells))
        rows, columns = (
            {at for at, each in infos.items() if each.hidden} for infos in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        return sheet.name, cells, rows, columns
