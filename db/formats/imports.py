"""What an import leaves: `imports.summary` and the choices remembered for the next, in JSON; and hashes.

`imports.marks` has a hash of each thing that the file said, by which a withdrawal knows what it also held.
`extracts.clients` has the sorted keys of its clients. Both are 64-bit, little-endian and end to end.
"""

import numpy as np
from msgspec import field

from core.columns import Bits
from db.formats.stored import Format, Stored


class Counts(Stored):
    clients: int
    assessments: int
    discharges: int
    outcomes: int
    present: int
    updated_clients: int
    completed: int = 0
    left_out: int = 0
    followed: int = 0
    erased: int = 0
    gap: int = 0
    outlasting: int = 0


class CodePage(Stored):
    name: str = ""
    accents: str = ""


class Choices(Stored):
    columns: dict[str, str]
    codes: dict[str, dict[str, str]]
    earlier_codes: dict[str, dict[str, str]]
    date_orders: dict[str, str]
    code_page: CodePage = field(default_factory=CodePage)


SUMMARY = Format(Counts)
CHOICES = Format(Choices)


# First among the hashes of each import that hashed its assessments' details, as format 1 did not.
DETAILED = np.uint64(2)


def pack_hashes(hashes: Bits) -> bytes:
    return hashes.astype("<u8", copy=False).tobytes()


def unpack_hashes(stored: bytes) -> Bits:
    return np.frombuffer(stored, "<u8")
