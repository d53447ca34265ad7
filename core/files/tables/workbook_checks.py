"""What the workbook library does not tell, and we must know before it reads a sheet.

It keeps a cell for every place up to the farthest one in use, so one stray space can take gigabytes. It gives
a formula's stored result, even if nothing ever calculated it. And it hides which day a workbook counts from.
"""

import io
import re
import struct
from collections.abc import Iterator
from datetime import date
from functools import reduce
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from core.errors import UserError

_CHEAP_AREA = 4_000_000  # cells
_CHEAP_XML = 5_000_000  # bytes
_EMPTIEST = 20  # places for each filled cell, in a sheet of more than that area

_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)([0-9]+)"[^>/]*><(?!/)')
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)([0-9]+)"')
_BINARY_DIMENSION = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)  # BrtWsDim
_FORMULA = re.compile(
    rb'<(?:\w+:)?c ([^>]*?\br="([A-Z]+)[^>]*)><(?:\w+:)?f\b(?:[^>]*/>|[^<]*<[^>]*>)'
    rb"\s*(?:<(?:\w+:)?v>([^<]+))?"
)
_OPEN_DOCUMENT_GAP = re.compile(rb'(rows-repeated="[0-9]{6})|(</table:table>)')
_OPEN_DOCUMENT_FORMULA = re.compile(rb"<table:table-cell (?![^>]*value-type)[^>]*table:formula=[^>]*/>")
_FROM_1904 = {
    "xl/workbook.xml": re.compile(rb'date1904="(1|true)"'),
    "xl/workbook.bin": re.compile(rb"\x99\x01[\x0c-\x7f](.)", re.DOTALL),  # BrtWbProp
    "content.xml": re.compile(rb'null-date[^>]*date-value="(1904)'),
    "": re.compile(rb"\x22\x00\x02\x00([\x00\x01])\x00"),  # an .xls file's Date1904 record
}


class Checks:
    def __init__(self, name: str, content: bytes) -> None:
        self._name = name
        self._zip = ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        members = self._zip.namelist() if self._zip else []
        main = next((member for member in _FROM_1904 if member in members), "")
        self._book = next(self._pieces(main)) if main else content[:100_000]
        self._kind = PurePosixPath(main).name
        self.open_document = main == "content.xml"
        found = _FROM_1904[main].search(self._book)
        from_1904 = found and (len(found[1]) > 1 or found[1][0] & 1)  # a word, or the lowest bit
        self.day_zero = date(1904, 1, 1) if from_1904 else None
        if self.open_document:
            self._check_open_document()

    def check_sheet(self, sheet: str) -> set[int]:
        """Refuses one that is nearly all empty. Returns the columns whose formulas have no results."""
        if self._zip is None or not (member := self._member(sheet)):
            return set()
        size, start = self._zip.getinfo(member).file_size, next(self._pieces(member), b"")
        if member.endswith(".bin"):
            if found := _BINARY_DIMENSION.search(start[:4096]):
                _, bottom, _, right = struct.unpack("<4I", found[1])
                self._check_area(sheet, bottom + 1, right + 1, size // 10)
            return set()
        stated = _DIMENSION.search(start[:4096])
        # A large sheet that says it is well filled is spared the count.
        if size < _CHEAP_XML or not stated or int(stated[2]) * _column(stated[1]) > size:
            bottom = right = filled = 0
            for cells in filter(None, map(_FILLED.findall, self._pieces(member))):
                right = max(right, *map(_column, {letters for letters, _ in cells}))
                bottom, filled = max(bottom, int(cells[-1][1])), filled + len(cells)
            self._check_area(sheet, bottom, right, filled)
        return self._uncalculated(member)

    def _uncalculated(self, member: str) -> set[int]:
        """A program that cannot calculate stores no result, or stores 0 and asks Excel to do the work."""
        lacking, zero, other = set[bytes](), set[bytes](), set[bytes]()
        for piece in self._pieces(member):
            for cell, letters, result in _FORMULA.findall(piece) if b"f>" in piece else ():
                if result:
                    (zero if result == b"0" else other).add(letters)
                elif b't="str"' not in cell:
                    lacking.add(letters)
        asks = re.search(rb'fullCalcOnLoad="(1|true)"', self._book)
        return {_column(letters) - 1 for letters in lacking | (zero - other if asks else set())}

    def _check_area(self, sheet: str, bottom: int, right: int, filled: int) -> None:
        if bottom * right > max(_CHEAP_AREA, filled * _EMPTIEST):
            raise UserError(
                f"Sheet {sheet} of {self._name} reaches row {bottom:,} and column {right:,}, "
                "but is nearly empty. Delete the stray cell (Ctrl+End goes to it), "
                "or copy the table to a new workbook."
            )

    def _check_open_document(self) -> None:
        """The library reads all of its sheets at once. Nothing may follow a long run of empty rows."""
        gap = False
        for piece in self._pieces("content.xml"):
            if _OPEN_DOCUMENT_FORMULA.search(piece):
                raise UserError(
                    f"{self._name} has formulas that were never calculated. "
                    "Open the file in a spreadsheet, have it recalculate, and save it."
                )
            start = 0
            for found in (*_OPEN_DOCUMENT_GAP.finditer(piece), None):
                if gap and b"value-type" in piece[start : found.start() if found else None]:
                    raise UserError(
                        f"{self._name} has a stray cell far below its table. "
                        "Delete it (Ctrl+End goes to it), or copy the table to a new workbook."
                    )
                if found:
                    gap, start = bool(found[1]), found.end()

    def _member(self, sheet: str) -> str:
        """The sheet's name in the archive."""
        if self._zip is None or not self._kind.startswith("workbook"):
            return ""
        if self._kind.endswith(".bin"):
            # BrtBundleSh ends in the link's id and then the name, each in UTF-16 after its length.
            name = re.escape(struct.pack("<I", len(sheet)) + sheet.encode("utf-16-le"))
            found = re.search(rb"\x00\x00((?:[\w]\x00)+)" + name, self._book)
            link = found[1].decode("utf-16-le") if found else ""
        else:
            tags = ElementTree.fromstring(self._zip.read("xl/workbook.xml")).iterfind(".//{*}sheet")
            link = next(
                (v for t in tags if t.get("name") == sheet for k, v in t.items() if k.endswith("}id")), ""
            )
        links = ElementTree.fromstring(self._zip.read(f"xl/_rels/{self._kind}.rels"))
        target = next((tag.get("Target", "") for tag in links if tag.get("Id") == link), "")
        member = "xl/" + target.lstrip("/").removeprefix("xl/")
        return member if member in self._zip.namelist() else ""

    def _pieces(self, member: str) -> Iterator[bytes]:
        """A megabyte or so at a time, in whole rows."""
        assert self._zip
        rest = b""
        with self._zip.open(member) as file:
            while piece := file.read(1 << 20):
                piece = rest + piece
                end = piece.rfind(b"row>") + 4 if b"row>" in piece else len(piece)
                yield piece[:end]
                rest = piece[end:]
        yield rest


def _column(letters: bytes) -> int:
    """A is 1."""
    return reduce(lambda number, letter: number * 26 + letter - ord("@"), letters, 0)
