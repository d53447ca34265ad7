"""CSV and its kin, as one source for each delimiter that it could have."""

import csv
import io
import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

import charset_normalizer
import numpy as np

from core.errors import UserError
from core.files.tables.sources import BATCH, HEADER_WITHIN, MAX_BYTES, MAX_ROWS, CodePage, Row, Source, Traits
from core.progress import Progress

DELIMITERS = ",;\t|"
_QUOTED_SECOND_LINE = re.compile(r'[^\r\n]*[\r\n]+"')
csv.field_size_limit(MAX_BYTES)  # a note may be of any length


class QuoteError(UserError):
    def __init__(self, name: str, line: int) -> None:
        super().__init__(
            f'{name} has a quotation mark (") that is not closed, or is followed by more text, at or before '
            f"line {line}. Only a comma, semicolon, tab or | may follow a quoted field."
        )


def read_delimited(name: str, content: bytes, encoding: str, earlier: CodePage) -> list[Source]:
    """`encoding` is for text that is not Unicode. Without it, an `earlier` answer may still hold."""
    telling = _less_ascii(content)
    # With a sample of one byte, what decodes decides. Between old code pages the library often errs.
    text = charset_normalizer.from_bytes(
        telling,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=["utf_8", "utf_16", encoding or "latin_1"],
        preemptive_behaviour=False,
    ).best()
    if text is None:
        raise UserError(f"{name} is not text in {encoding}. Choose another encoding, or save it as UTF-8.")
    codec, traits = "utf-8-sig" if text.encoding == "utf_8" else text.encoding, Traits()
    if not codec.startswith("utf"):
        page = _code_page(telling, encoding, earlier)
        codec, traits = page.name if page else codec, Traits(code_page=page, encoding_unknown=not page)
    start = content[:100_000].decode(codec, "ignore")
    if "\0" in start[:64]:
        raise UserError(f"{name} is not text, and its name does not end as that of another format does.")
    quoted = bool(_QUOTED_SECOND_LINE.match(start))
    return [
        Source(partial(_split, name, content, codec, d), traits, delimiter=d, quoted=quoted)
        for d in f"{DELIMITERS} "
    ]


def _less_ascii(content: bytes) -> bytes:
    """Without the long runs that every encoding reads. To decode them at one go would block the window."""
    words = np.frombuffer(content, np.uint64, len(content) // 8)
    beyond = (words & 0x8080_8080_8080_8080) != 0
    kept = beyond | np.append(True, beyond[:-1])  # the start, and a word to end each character
    return bytes(words[kept]) + content[words.nbytes :]


def _code_page(content: bytes, encoding: str, earlier: CodePage) -> CodePage | None:
    """The earlier answer holds unless it gives new capitals or signs, as in MontrŽal and MontrÃ©al."""
    if not (name := encoding or earlier.name):
        return None
    accents = set(bytes(set(content.translate(None, bytes(range(128))))).decode(name, "replace"))
    known = set(earlier.accents if name == earlier.name else "")
    if encoding or all(map(str.islower, accents - known)):
        return CodePage(name, "".join(sorted((known | accents) - {"\ufffd"})))
    return None


def _split(name: str, content: bytes, codec: str, delimiter: str, progress: Progress) -> Iterator[Row]:
    raw = io.BytesIO(content)
    lines = io.TextIOWrapper(raw, codec, newline="")
    # Strict, or a stray quote would swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        batch: list[Row] = []
        try:
            batch.extend(islice(reader, BATCH))
        except csv.Error:
            yield from batch
            raise QuoteError(name, reader.line_num) from None
        if reader.line_num > MAX_ROWS + HEADER_WITHIN:
            raise UserError(f"{name} has more lines than the limit of {MAX_ROWS:,}.")
        if not batch:
            return
        progress(raw.tell() / len(content))
        yield from batch
