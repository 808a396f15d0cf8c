"""A text file as blocks of UTF-8, and as records."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from clicklift.errors import InputError
from clicklift.parse.headers import quoted
from clicklift.parse.layout import MAX_LINE, IsHeader, find_encoding, find_layout, require_narrow
from clicklift.sources import packing
from clicklift.sources.rows import Record, Rows


class TextFile(Rows):
    line_word = "line"

    def __init__(self, name: str, path: Path, is_header: IsHeader) -> None:
        super().__init__(name)
        self.path = path
        self.encoding: str | None = None  # ASCII, as far as the file has been read
        layout = find_layout(next(self.blocks(), b"").decode(), is_header, name)
        require_narrow(name, layout.header)
        self.header, self.delimiter, self.newline = layout.header, layout.delimiter, layout.newline
        self.lines_above = layout.lines_above + layout.header_lines

    def _pieces(self) -> Iterator[bytes]:
        size = 0
        for piece in packing.pieces(self.name, self.path):
            self.require_small(size := size + len(piece))
            yield piece

    def _utf8(self) -> Iterator[bytes]:
        pieces = self._pieces()
        for first in pieces:
            if not first.isascii():
                break
            yield first
        else:
            return
        self.encoding = self.encoding or find_encoding(first, self.name)
        decoder = codecs.getincrementaldecoder(self.encoding)()
        try:
            for piece in chain([first.removeprefix(codecs.BOM_UTF8)], pieces, [b""]):
                text = decoder.decode(piece, final=not piece)
                yield piece if self.encoding == "utf_8" else text.encode()
        except UnicodeError as error:
            raise InputError(f"{self.name} mixes encodings. Save it as CSV UTF-8.") from error

    def blocks(self) -> Iterator[bytes]:
        """Yield whole lines, many at a time."""
        rest = b""
        for piece in self._utf8():
            block = rest + piece
            end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
            rest = block[end:]
            if len(rest) > MAX_LINE:
                raise InputError(
                    f"{self.name} has a line of over {MAX_LINE:,} characters. Is it a table?"
                )
            # A short piece is the last, and its last line may have no end.
            if len(piece) < packing.PIECE_BYTES // 4:
                rest = block
            elif end:
                yield block[:end]
        self.ends_whole = rest[-1:] in b"\r\n"
        if rest:
            yield rest

    def body(self) -> tuple[bytes, Iterator[bytes]]:
        """Return the header's last line, and the blocks below it."""
        blocks = self.blocks()
        stream = io.StringIO(next(blocks).decode(), newline="")
        above = ["", *(stream.readline() for _ in range(self.lines_above))]
        return above[-1].encode(), chain([stream.read().encode()], blocks)

    def records(self, holding: str = "") -> Iterator[Record]:
        line, blocks = self.lines_above + 1, self.body()[1]
        for block in blocks:
            # From the first quote on, a line need not be a row.
            if holding.encode() in block or b'"' in block:
                return self.parse(chain([block], blocks), line)
            line += block.count(b"\n") + block.count(b"\r") - block.count(b"\r\n")
        return iter(())

    def parse(self, blocks: Iterable[bytes], first_line: int = 1) -> Iterator[Record]:
        lines = chain.from_iterable(io.StringIO(block.decode(), newline="") for block in blocks)
        reader = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=True, strict=not self.lenient
        )
        line = first_line
        try:
            for cells in reader:
                following = first_line + reader.line_num
                if self.lenient and following > line + 1:
                    self._check_line_breaks(line, cells)
                yield line, cells
                line = following
        except csv.Error as error:
            raise InputError(
                f"{self.place(line)}: {error}. Is a quote left open, or the file cut off? "
                'A quote inside a value must be written "", not \\".'
            ) from error

    def _check_line_breaks(self, line: int, cells: list[str]) -> None:
        """A quote left open takes the following rows into its cell, unseen by a lenient parser."""
        for cell in cells:
            swallowed = [text.split(self.delimiter) for text in cell.splitlines()]
            if len(swallowed) > 1 and sum(map(str.isdecimal, swallowed[0][1:])) >= 2:
                raise InputError(
                    f"{self.place(line)} has {quoted(cell)}. Is a closing quote missing?"
                )
