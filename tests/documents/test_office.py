"""Files that LibreOffice and qpdf made, with LibreOffice's own display of each value as the oracle."""

import csv
import shutil
import subprocess

import openpyxl
import pytest

from tests.documents.conftest import STATEMENT
from tests.documents.test_pdf_layout import LEDGER, cells, prose, table

pytestmark = pytest.mark.slow

NUMBERS = [0, 5, -5, 0.125, -1234.567, 1234567.891, 0.004, 99.995]
NUMBER_FORMATS = [
    "General", "0", "0.00", "#,##0", "#,##0.00", "0%", "0.0%", "0.00E+00", "00000", "#.##", "0.0#", "# ?/?", "# ??/16",
    '"$"#,##0.00', '"$"#,##0.00_);("$"#,##0.00)', "#,##0.00\\ [$€-407]", "[$£-809]#,##0;[Red]\\-[$£-809]#,##0", '0.0,,"M"',
    '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', '0.0" kg"', "+0;-0;0",
]  # fmt: skip
MOMENTS = [46447, 46447.5, 46447.604166667, 36526.25]
DATE_FORMATS = [
    "yyyy-mm-dd", "dd/mm/yyyy", "m/d/yy", "d-mmm-yy", "mmmm d, yyyy", "ddd d mmm", "dddd", "mmm-yy", "h:mm", "h:mm AM/PM",
    "hh:mm:ss", "yyyy-mm-dd hh:mm:ss", "[h]:mm", "mm:ss", "dd\\.mm\\.yyyy",
]  # fmt: skip


@pytest.fixture(scope="module", autouse=True)
def programs():
    if not (shutil.which("soffice") and shutil.which("qpdf")):
        packages = ("libreoffice-calc", "libreoffice-writer", "qpdf")
        subprocess.run(["apt-get", "install", "-y", "--no-install-recommends", *packages], check=True)


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('office').as_uri()}"

    def converted(path, kind, *options):
        folder = path.parent / "converted"
        command = ["soffice", profile, "--headless", *options, "--convert-to", kind, "--outdir", folder, path]
        subprocess.run(command, check=True, capture_output=True)
        return (folder / path.name).with_suffix(f".{kind.partition(':')[0]}")

    return converted


def test_values_read_as_the_spreadsheet_shows_them(read, convert, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Format", "Value"])
    sheet.column_dimensions["B"].width = 40
    for codes, values in (
        (NUMBER_FORMATS, NUMBERS),
        (DATE_FORMATS, MOMENTS),
        (["General"], ["=B3*3", "=1/0", '="a"&"b"']),
    ):
        for code in codes:
            for value in values:
                sheet.append([f"{value} as {code}".lstrip("="), value])
                sheet.cell(sheet.max_row, 2).number_format = code
    book.save(source := tmp_path / "values.xlsx")
    with convert(source, "csv:Text - txt - csv (StarCalc):44,34,76").open(encoding="utf-8") as file:
        expected = {name: " ".join(value.split()) for name, value in csv.reader(file)}
    for kind in ("xlsx", "xls", "ods"):
        reply = read(f"values.{kind}", convert(source, kind).read_bytes(), format="csv", max_chars=100_000)
        got = dict(csv.reader(reply["csv"].splitlines()))
        assert got == expected, kind


def test_merged_and_struck_cells_read_alike_in_each_format(read, convert, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Team", "Pay", None], [None, "Was", "Now"], ["Ops", 1, 2], [None, 3, 4]):
        book.active.append(row)
    for merged in ("A1:A2", "B1:C1", "A3:A4"):
        book.active.merge_cells(merged)
    book.active["B3"].font = openpyxl.styles.Font(strike=True)
    book.save(source := tmp_path / "teams.xlsx")
    for kind in ("xlsx", "xls", "ods"):
        reply = read(f"teams.{kind}", convert(source, kind).read_bytes(), format="csv")
        assert reply["csv"] == "Team,Pay Was,Pay Now\nOps,~~1~~,2\nOps,3,4", kind


def test_a_text_reads_alike_in_each_format(read, convert, tmp_path):
    paragraphs = [prose(seed, 60) for seed in range(2)]
    html = f"<meta charset=utf-8><h1>Lease</h1><p>{paragraphs[0]}</p><p>Was <s>900</s> for 40 m<sup>2</sup></p>"
    (source := tmp_path / "lease.html").write_text(f"{html}{table(LEDGER)}<p>{paragraphs[1]}</p>", encoding="utf-8")
    text = convert(source, "odt:writer8", "--infilter=HTML (StarWriter)")
    for path in (text, convert(text, "docx"), convert(text, "pdf")):
        lines = [line for line in read(path.name, path.read_bytes())["markdown"].splitlines() if "---" not in line]
        assert {"# Lease", "Was ~~900~~ for 40 m²", *paragraphs} <= set(lines), path.name
        assert cells(lines) == LEDGER, path.name
    assert "old Office format" in read("lease.doc", convert(text, "doc").read_bytes())["error"]


def test_an_encrypted_pdf(read, reader, printed, tmp_path):
    (plain := tmp_path / "plain.pdf").write_bytes(printed(STATEMENT))

    def encrypted(password):
        command = ["qpdf", "--encrypt", password, "owner", "256", "--", plain, "-"]
        return subprocess.run(command, check=True, capture_output=True).stdout

    assert "Harbour Bank" in read("open.pdf", encrypted(""))["markdown"]
    assert "needs a password" in read("locked.pdf", encrypted("secret"))["error"]
    url = reader.site.route("/locked.pdf", encrypted("secret"), headers={"Content-Type": "application/pdf"})
    assert "needs a password" in reader.navigate(url=url)["page"]
    assert "needs a password" in reader.extract()["error"] and reader.download()["verified"]
