"""Records below a header, and their tidying: blank rows, notes and repeated headers go."""

import re
from collections.abc import Iterable, Iterator, Sequence

from clicklift.errors import InputError
from clicklift.parse.headers import quoted

MAX_MEGABYTES = 300  # of text that is held in memory, after unpacking

_SENTENCE = re.compile(r"©|copyright|all rights|^#|^\S+ \S+ \S+ \S+ \S|^[^:]{1,30}: .", re.I)
_TRAILER = re.compile(r"(?:generated|exported|downloaded|created|printed|end of|source)\b", re.I)

Record = tuple[int, list[str]]  # a line's number, and its cells


class Rows:
    """One file or frame as cells of text."""

    line_word = "row"
    delimiter = ","
    newline = "\n"
    decimal_mark: str | None = None  # where the format fixes it
    ends_whole = True
    # Reports are small, and platforms write them loosely: a row may lack its last cells, and
    # notes stand anywhere. In a table of users, such a line may be a damaged row.
    lenient = False
    headed = True
    header_is_sure = True  # the first line of a single column may be a value

    def __init__(
        self,
        name: str,
        header: Sequence[str] = (),
        cells: Sequence[list[str]] = (),
        lines_above: int = 0,
    ) -> None:
        self.name, self.header, self.cells = name, list(header), cells
        self.lines_above = lines_above  # the header's too
        self.notes: list[str] = []

    def records(self, holding: str = "") -> Iterator[Record]:
        """Yield what is below the header, perhaps without some records not `holding` a text."""
        return enumerate(self.cells, self.lines_above + 1)

    def supply_header(self, header: list[str]) -> None:
        """Name the columns, and take the row that was found for data."""
        self.cells = [self.header, *self.cells]
        self.header, self.headed, self.header_is_sure = header, False, False
        self.lines_above -= 1

    def place(self, line: int) -> str:
        return f"{self.name}, {self.line_word} {line:,}"

    def require_small(self, size: int) -> None:
        if self.lenient and size > MAX_MEGABYTES * 10**6:
            raise InputError(
                f"{self.name} holds over {MAX_MEGABYTES} MB. Export fewer columns or days."
            )

    def is_note(self, cells: list[str], *, after_gap: bool) -> bool:
        """A note is text with no figure beside it. So is an ad with only its name, or a cut row."""
        filled = [cell.strip() for cell in cells if cell.strip()]
        if not 1 <= len(filled) <= 3 or not any(map(str.isalpha, filled[0])):
            return False
        alone, short = len(filled) == 1, len(cells) < len(self.header)
        trailer = bool(_TRAILER.match(filled[0]))
        # `Generated March 2, 2026` has one figure, where its comma splits it.
        figures = sum(not any(map(str.isalpha, cell)) for cell in filled[1:])
        if figures > (1 if short and trailer else 0):
            return False
        worded = trailer or (alone and bool(_SENTENCE.search(filled[0])))
        if self.lenient:
            return worded or (after_gap and (alone or short))
        return worded and " " in filled[0] and (short or (alone and (after_gap or trailer)))

    def _is_header(self, cells: list[str]) -> bool:
        return self.header_is_sure and [cell.strip(" \t\ufeff") for cell in cells] == self.header

    def _fitted(self, line: int, cells: list[str]) -> Record:
        """Programs drop empty cells at a row's end, or add some."""
        width = len(self.header)
        if "".join(cells[width:]).strip():
            fix = "Put quotes around a cell that holds the separator."
        elif any(self.header[len(cells) :]) and not self.lenient:
            fix = "Is the file cut off?"
        else:
            return line, cells[:width] + [""] * (width - len(cells))
        raise InputError(
            f"{self.place(line)} has {len(cells)} cells, and the header has {width}: "
            f"{quoted(', '.join(cells))}. {fix}"
        )

    def tidy(self, records: Iterable[Record] | None = None) -> Iterator[Record]:
        """Yield the table's rows, each as wide as the header, and keep the rest as `notes`."""
        header, width = self.header, len(self.header)
        held: list[Record] = []  # notes, unless more of the table follows
        after_gap, short_line = False, 0
        for record in self.records() if records is None else records:
            line, cells = record
            full = len(cells) == width and (last := cells[-1].strip()) and last != header[-1]
            # Platforms leave a last cell blank where it is zero. A note has three cells at most.
            if not full and len(cells) == width > 4:
                full = all(map(str.strip, cells[:4])) and cells[3].strip() != header[3]
            if full and not held and not (after_gap and width == 1):
                after_gap, short_line = False, 0
                yield record
            elif "".join(cells).strip() in ("", "```"):  # or the end of a Markdown code block
                after_gap = True
            elif self._is_header(cells):
                held.clear()  # the title of a second export, pasted below the first
            elif self.is_note(cells, after_gap=after_gap):
                held.append(record)
            else:
                for number, note in held:
                    if self.lenient and (len(note) != width or note[0].startswith("#")):
                        self.notes.append(" ".join(note).strip())
                    else:
                        yield self._fitted(number, note)
                yield self._fitted(line, cells)
                held, after_gap, short_line = [], False, line if len(cells) < width else 0
        self.notes += [" ".join(cells).strip() for _, cells in held]
        if short_line and self.lenient and not self.ends_whole:
            raise InputError(f"{self.place(short_line)} stops short. Is the file cut off?")
