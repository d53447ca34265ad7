"""The files of SPSS, Stata and SAS, with their labels, missing values and dates."""

import io
import re
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat
from numpy.typing import NDArray

from core.columns import Ints
from core.errors import UserError
from core.files.tables.sources import BATCH, MAX_ROWS, Row, Source, Traits, cell_text
from core.progress import Progress

_READERS: dict[str, Any] = {
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
    ".dta": pyreadstat.read_dta,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
}
_DAMAGE = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError, OSError)
_STATA_DATE = re.compile(r"%-?t([cCwmqh])")  # in milliseconds; or weeks, months, quarters or half-years
_DAY_ZERO = date(1960, 1, 1)  # of Stata and SAS. SPSS counts seconds, which never pass for days.
_BLOCK = 20_000  # rows
_STRETCH = 6 * _BLOCK
_Block = list[tuple[NDArray[Any], Ints]]  # of each column: its distinct texts, and each row's place in them
_PACKED = np.dtypes.StringDType()  # the library's own strings lie so far apart that each pass is slow


def read_package(path: Path, size: int, encoding: str) -> list[Source]:
    """The library gives a declared missing value as missing, and a formatted date as a date."""
    suffix, unknown = path.suffix.lower(), False

    try:
        if suffix == ".xpt" and size % 80:  # it has no count of rows by which the library could tell
            raise ValueError("It has been cut short")
        try:
            blocks, about = _read(path, None)
        except UnicodeDecodeError:  # as in a transport file, which cannot name its encoding: so we ask
            blocks, about = _read(path, encoding or "ISO-8859-1")
            unknown = not encoding
        catalogue = _catalogue(path) if suffix in (".sas7bdat", ".xpt") else {}
    except _DAMAGE as error:
        raise UserError(f"{path.name} is damaged, or is not a {suffix} file: {error}.") from None
    names = [name or "" for name in about.column_names]
    labels = {
        place: {cell_text(value): label for value, label in found.items()}
        for place, name in enumerate(names)
        if (
            found := about.variable_value_labels.get(name)
            or catalogue.get(_format_name(about.original_variable_types.get(name)))
        )
    }
    traits = Traits(labels, day_zero=None if "sav" in suffix else _DAY_ZERO, encoding_unknown=unknown)
    titles = {place: title for place, title in enumerate(about.column_labels) if title}
    rows = sum(len(block[0][1]) for block in blocks)
    return [Source(partial(_rows, names, blocks), traits, numbers=np.arange(1, rows + 1), titles=titles)]


def _read(path: Path, encoding: str | None) -> tuple[list[_Block], Any]:
    """A stretch at a time, since the library blocks the window whenever it doubles its room for rows."""
    suffix = path.suffix.lower()
    limit = _STRETCH if suffix in (".sav", ".dta") else MAX_ROWS + 1  # the others are slow to skip rows
    read = partial(_READERS[suffix], row_limit=limit, encoding=encoding, output_format="dict")
    blocks: list[_Block] = []
    done = 0
    # Each read from the disk lets the window's thread in, but only if it has had time to ask.
    with path.open("rb", buffering=1 << 18) as file:
        while True:
            file.seek(0)
            columns, about = read(file, row_offset=done)
            rows = max(map(len, columns.values()), default=0)
            if (done := done + rows) > MAX_ROWS:
                raise UserError(f"{path.name} has more rows than the limit of {MAX_ROWS:,}.")
            blocks += [_take_block(columns, about) for _ in range(0, rows, _BLOCK)]
            if rows < limit:
                return blocks, about


def _take_block(columns: dict[str, list[object]], about: Any) -> _Block:
    """It removes the first rows. To convert all at once, or even to free them, would block the window."""
    frame = pd.DataFrame({name: values[:_BLOCK] for name, values in columns.items()})
    for values in columns.values():
        del values[:_BLOCK]
    # Stata's usual numbers are short ones, whose 5.1 would otherwise read as 5.0999999.
    frame = frame.astype(
        {name: "float32" for name, kind in about.readstat_variable_types.items() if kind == "float"}
    )
    for name, shown in about.original_variable_types.items():
        # The library leaves these of Stata's dates as numbers, which would pass for days.
        if name in frame and frame[name].dtype.kind in "fi" and (unit := _STATA_DATE.match(shown or "")):
            counts = frame[name].dropna()
            frame[name] = counts / 86_400_000 if unit[1] in "cC" else counts.map(f"{{:g}} ({shown})".format)
    return [
        (np.array([*map(_text, values.array), ""], _PACKED), rows.astype(np.int16))  # missing is at −1
        for rows, values in (pd.factorize(column) for _, column in frame.items())
    ]


def _catalogue(path: Path) -> dict[str, Any]:
    """SAS keeps value labels in a file of their own."""
    for beside in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if beside.is_file():
            formats = pyreadstat.read_sas7bcat(io.BytesIO(beside.read_bytes()))[1].value_labels
            return {_format_name(name): labels for name, labels in formats.items()}
    return {}


def _format_name(shown: str | None) -> str:
    """Without its width: yesno3. is YESNO."""
    return (shown or "").upper().rstrip("0123456789.")


def _text(value: object) -> str:
    return cell_text(float(str(value)) if isinstance(value, np.float32) else value)


def _rows(names: Row, blocks: list[_Block], progress: Progress) -> Iterator[Row]:
    yield names
    for done, packed in enumerate(blocks):
        progress(done / len(blocks))
        block = [(texts.astype(object), rows) for texts, rows in packed]
        for start in range(0, len(block[0][1]), BATCH):
            yield from np.column_stack([texts[rows[start : start + BATCH]] for texts, rows in block]).tolist()
