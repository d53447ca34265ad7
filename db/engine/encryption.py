"""Which key an SQLite file is under, and copying it to another."""

import shutil
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection, Engine

from core.errors import UserError
from core.progress import Progress, part, quiet
from core.saving import rename
from db.engine.connections import (
    PAGE_SIZE,
    SqliteFile,
    check_integrity,
    connect_sqlite,
    driver_of,
    empty_journal,
    file_of,
    opens_read_only,
    temporary_engine,
)
from db.engine.errors import DamagedError, explained
from db.engine.folders import file_errors, sync_folder
from db.engine.keys import Ring


def key_of(path: Path, ring: Ring) -> bytes | None:
    """None if the file is under none of these keys, or its first page is damaged."""
    for key in ring:
        with suppress(DamagedError):
            opens_read_only(path, key)
            return key
    return None


def reencrypt(engine: Engine, key: bytes, progress: Progress = quiet) -> None:
    """Call it within `SqliteFile.alone`. It ends in one renaming, so a kill leaves one key or the other."""
    file = file_of(engine)
    assert file
    folder, partial = file.path.parent, file.path.with_name(f".{file.path.name}.rekeying")

    def tidy() -> None:
        for leftover in folder.glob(f"{partial.name}*"):
            leftover.unlink()

    with file_errors(folder):
        tidy()
        try:
            partial.touch()
            shutil.copymode(file.path, partial)
            check_integrity(engine, part(progress, 0, 0))  # a damaged page would be copied as zeros
            _copy_rows(file, partial, key)
            with temporary_engine(partial, key) as copy:
                check_integrity(copy, part(progress, 0.8, 0.8))
            empty_journal(engine)  # or its pages would be read into the new file
            engine.pool.dispose()
            rename(partial, file.path)
            file.key = key
        finally:
            tidy()
    sync_folder(folder)


def _copy_rows(file: SqliteFile, target: Path, key: bytes) -> None:
    """Rows and not pages, so that what was erased does not come along in their free space."""
    with explained(), closing(connect_sqlite(file.path, file.key)) as source:
        source.execute("ATTACH ? AS copy KEY ?", (str(target), f"x'{key.hex()}'"))
        source.execute(f"PRAGMA copy.cipher_page_size = {PAGE_SIZE}")
        source.execute("PRAGMA foreign_keys = OFF")
        source.execute("SELECT sqlcipher_export('copy')").fetchall()


def copy_pages(source: Connection, copy: Engine, progress: Progress) -> None:
    driver = driver_of(source)
    try:
        with copy.connect() as target:
            driver.backup(
                driver_of(target),
                pages=256,
                progress=lambda status, left, total: progress(1 - left / total if total else 0),
            )
    except driver.Error as error:
        # These errors have no code to tell whether the clinic or the copy is at fault.
        check_integrity(source.engine, part(progress, 0, 0))
        raise UserError(f"The copy was not saved ({error}). The disk may be full.") from None
