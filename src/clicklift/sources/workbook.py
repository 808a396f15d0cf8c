"""A workbook's table as rows of text."""

import re
from collections import Counter
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from clicklift.errors import InputError
from clicklift.parse.headers import listed, quoted
from clicklift.parse.layout import IsHeader, find_header
from clicklift.sources.frames import cell_text
from clicklift.sources.packing import MAX_UNPACKED_MB
from clicklift.sources.rows import Rows

if TYPE_CHECKING:
    from zipfile import ZipFile

    from python_calamine import CalamineWorkbook

MAX_CELLS = 20_000_000  # in the rectangles from A1 to each sheet's last value

_BLOCK = 1 << 22
# The place of each cell that is not an empty tag; those hold only a style.
_PLACE = re.compile(rb"<(?:\w+:)?c\s(?:[^<>]*?\s)?r=[\"']([A-Z]{1,3})(\d{1,9})[^<>]*(?<!/)>")
# A text is stored once, and cells give its number.
_SHARED_TEXT = re.compile(rb"</(?:\w+:)?si>")
_SHARED_USE = re.compile(rb"t=[\"']s[\"'][^<>]*><(?:\w+:)?v>(\d{1,9})")
# A formula that a program wrote and no spreadsheet has computed has no value, or a zero.
_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,9})"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>([^<>]*)</f>)'
    rb"(?:<v ?/>|<v>(0?)</v>)?</c>"
)
# Meta's workbook holds one report twice: laid out as a pivot table, and as plain rows.
_FORMATTED = re.compile(r"format|mis en forme", re.I)
_RAW = re.compile(r"\braw\b|\broh|\bbrut|\bsin (?:procesar|formato)", re.I)


Formulas = dict[tuple[int, int], str]  # by row and column, from zero


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _survey(part: IO[bytes], uses: Counter[bytes], stale_zeros: bool) -> tuple[int, Formulas]:
    """Count the cells from A1 to a sheet's last value, and find the formulas with no value.

    The sheet's own `dimension` tag may be wrong. `uses` gains the shared texts that cells show.
    """
    formulas = {}
    width = height = 0
    tail = b""
    while block := part.read(_BLOCK):
        if places := _PLACE.findall(tail + block):
            columns, rows = map(set, zip(*places, strict=True))
            height = max(height, *map(int, rows))
            width = max(width, *map(_column_number, columns))
        uses.update(_SHARED_USE.findall(block))
        if b"<f" in block:
            for letters, row, text, zero in _FORMULA.findall(tail + block):
                if stale_zeros or not zero:
                    place = int(row) - 1, _column_number(letters) - 1
                    formulas[place] = "=" + text.decode(errors="replace")
        tail = block[-1024:]
    return width * height, formulas


def _sheet_titles(archive: "ZipFile") -> dict[str, str]:
    """Return each sheet's title by the name of its file."""
    from xml.etree.ElementTree import fromstring

    links, book = (
        fromstring(archive.read(name)) for name in ("xl/_rels/workbook.xml.rels", "xl/workbook.xml")
    )
    files = {link.get("Id"): Path(link.get("Target", "")).name for link in links}
    return {
        files[value]: sheet.get("name", "")
        for sheet in book.iterfind("{*}sheets/*")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def _inspect(path: Path) -> dict[str, Formulas]:
    """Refuse a sheet that is too large, and return each sheet's uncomputed formulas.

    Calamine allocates a sheet's whole rectangle, so one stray cell could exhaust memory. And it
    gives a formula with no value as a blank.
    """
    from zipfile import ZipFile

    found, cells, uses = {}, 0, Counter[bytes]()
    too_large = InputError(f"{path} unpacks to over {MAX_UNPACKED_MB} MB. Save it as CSV.")
    with ZipFile(path) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_MB * 1e6:
            raise too_large
        book = archive.read("xl/workbook.xml") if "xl/workbook.xml" in archive.namelist() else b""
        for part in (part for part in parts if part.filename.endswith(".xml")):
            with archive.open(part) as stream:
                area, formulas = _survey(stream, uses, b'fullCalcOnLoad="1"' in book)
            if (cells := cells + area) > MAX_CELLS:
                raise InputError(
                    f"{path} has over {MAX_CELLS:,} cells. Delete any stray cell far from the "
                    "table, or save the table as CSV."
                )
            if formulas:
                found[Path(part.filename).name] = formulas
        for part in (part for part in parts if part.filename.lower().endswith("sharedstrings.xml")):
            texts = enumerate(_SHARED_TEXT.split(archive.read(part)))
            if sum(len(text) * uses[b"%d" % n] for n, text in texts) > MAX_UNPACKED_MB * 1e6:
                raise too_large
        titles = _sheet_titles(archive) if found else {}
    return {titles.get(file, ""): formulas for file, formulas in found.items()}


def _show_formulas(cells: list[list[Any]], formulas: Formulas) -> None:
    """As text, a formula is refused where a figure is needed, and harms nothing elsewhere."""
    for (row, column), text in formulas.items():
        if row < len(cells):
            cells[row] += [""] * (column + 1 - len(cells[row]))
            cells[row][column] = text


def _sheets(
    workbook: "CalamineWorkbook", name: str, is_header: IsHeader, formulas: dict[str, Formulas]
) -> dict[str, Rows]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = {}
    formatted = any(map(_FORMATTED.search, workbook.sheet_names))
    for about in workbook.sheets_metadata:
        wanted = about.visible == SheetVisibleEnum.Visible or (
            formatted and _RAW.search(about.name)
        )
        if about.typ != SheetTypeEnum.WorkSheet or not wanted:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
        # Without preserve_errors, #REF! would arrive as a blank and count as zero.
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        _show_formulas(rows, formulas.get(about.name, {}))
        # A name that is merged down its rows is each row's. A figure is theirs together.
        merged = {
            (top, column): bottom
            for (top, column), (bottom, _) in sheet.merged_cell_ranges
            if top < len(rows) and column < len(rows[top])
            if not isinstance(rows[top][column], int | float)
        }
        del sheet  # it holds a second copy of every cell
        for row in rows:
            row[:] = map(cell_text, row)
        if not any(map(any, rows)):
            continue
        start = find_header(rows, is_header)
        for (top, column), bottom in merged.items():
            for row in filter(any, rows[top + 1 : bottom + 1] if top > start else ()):
                row[column] = rows[top][column]
        header = [cell.strip() for cell in rows[start]]
        sheets[about.name] = Rows(name, header, rows[start + 1 :], start + 1)
    return sheets


def read_workbook(name: str, path: Path, is_header: IsHeader, sheet: str | None = None) -> Rows:
    """Return the named sheet, or else the one visible sheet whose header `is_header` accepts.

    Where it accepts none, the longest sheet is returned, for the caller to say what it lacks.
    """
    import zlib
    from zipfile import BadZipFile

    from python_calamine import CalamineError, CalamineWorkbook

    try:
        formulas = _inspect(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheets = _sheets(workbook, name, is_header, formulas)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (
        BadZipFile,
        CalamineError,
        EOFError,
        KeyError,
        OverflowError,
        RuntimeError,
        SyntaxError,
        zlib.error,
    ) as error:
        raise InputError(
            f"{name} is cut off, has a password or is not an .xlsx workbook ({error}). "
            "Save it again, as .xlsx or CSV."
        ) from error
    if not sheets:
        raise InputError(f"{name} is empty.")
    if sheet is not None:
        for title, rows in sheets.items():
            if title.casefold() == sheet.casefold():
                return rows
        raise InputError(
            f"{name} has no sheet {quoted(sheet)}. Its sheets are {listed([*sheets])}."
        )
    fitting = [title for title, rows in sheets.items() if is_header(rows.header)]
    raw = list(filter(_RAW.search, fitting))
    if len(raw) == 1 and all(title in raw or _FORMATTED.search(title) for title in fitting):
        return sheets[raw[0]]
    if len(fitting) > 1:
        raise InputError(
            f"{name} has such a table on more than one sheet: {listed(fitting)}. "
            "Pick one with --sheet."
        )
    return sheets[fitting[0]] if fitting else max(sheets.values(), key=lambda one: len(one.cells))
