"""A backup is one ZIP file, of the encrypted database, its key file and a seal.

The seal is a digest of the database as it was checked, under its key. Whoever opens the backup can therefore
know that it is whole without decrypting all of it.
"""

import hashlib
import zipfile
from pathlib import Path

from sqlalchemy import Engine

from core.errors import UserError
from core.progress import Progress, part, quiet
from core.saving import check_writable, replacing
from db import migrations
from db.engine.bulk import copy_tables
from db.engine.connections import check_integrity, read_from, temporary_engine, write_to
from db.engine.encryption import copy_pages
from db.engine.errors import DamagedError
from db.engine.folders import DATABASE, KEY_FILE, home_of, sync_folder
from db.engine.key_file import stored_keys
from db.engine.keys import seal
from db.engine.locks import scratch_folder
from db.formats.keys import keys_to_file
from db.snapshots.catalogue import BackupKind, adopt_format_1, new_path, spare_folder

SEAL, SEAL_PURPOSE, SEAL_DIGEST = "seal", b"RehabLens backup", "sha256"


def write_backup(engine: Engine, key: bytes, path: Path, progress: Progress = quiet) -> None:
    check_writable(path)
    try:
        _write(engine, key, path, None, progress)
    except DamagedError:
        raise
    except UserError:
        # The system's temporary folder is often on the very disk that has filled up.
        _write(engine, key, path, path.parent, progress)
    sync_folder(path.parent)


def back_up_before_upgrade(engine: Engine, folder: Path | None, key: bytes) -> None:
    with read_from(engine) as connection:
        clinic = stored_keys(connection).clinic
    home = home_of(clinic, folder)
    if folder:  # on a server, other sources are other workstations
        adopt_format_1(home, clinic)
    write_backup(engine, key, new_path(home, spare_folder(home), BackupKind.UPGRADE))


def _write(engine: Engine, key: bytes, path: Path, work_in: Path | None, progress: Progress) -> None:
    with scratch_folder(work_in) as scratch:
        with temporary_engine(scratch / DATABASE, key) as copy:
            _snapshot(engine, copy, part(progress, 0, 0.7))
            check_integrity(copy, part(progress, 0.7, 0.7))
            with read_from(copy) as connection:
                keys = stored_keys(connection)
        with replacing(path, own=True) as partial:
            with (scratch / DATABASE).open("rb") as checked:
                digest = hashlib.file_digest(checked, SEAL_DIGEST).digest()
            # A clock can say 1970, which a ZIP cannot.
            with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
                archive.writestr(zipfile.ZipInfo(KEY_FILE), keys_to_file(keys))
                archive.writestr(zipfile.ZipInfo(SEAL), seal(digest, (key,), SEAL_PURPOSE))
                archive.write(scratch / DATABASE, DATABASE)
            progress(0.9)
            with zipfile.ZipFile(partial) as archive:
                if archive.testzip():
                    raise UserError(f"{path} did not read back as it was written. Use another disk.")


def _snapshot(engine: Engine, copy: Engine, progress: Progress) -> None:
    with read_from(engine) as source:
        # This first read fixes the moment that the backup shows.
        revision = migrations.stored_revision(source)
        assert revision
        if engine.name == "sqlite":
            copy_pages(source, copy, progress)
        else:
            with write_to(copy) as target:
                migrations.upgrade(target, revision)
                copy_tables(source, target, progress)
