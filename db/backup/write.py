"""Taking backups: on request, and once a day."""

from datetime import date
from functools import partial
from pathlib import Path

from core.errors import UserError
from core.progress import Progress, quiet
from core.saving import check_writable
from db.access.keyring import clinic_keys
from db.access.late_events import log_now_or_later
from db.clinic import Clinic
from db.engine.errors import DamagedError
from db.engine.folders import check_replaceable, home_of
from db.snapshots import catalogue
from db.snapshots.catalogue import Backup, BackupKind
from db.snapshots.writing import write_backup


def back_up(clinic: Clinic, path: Path | None = None, progress: Progress = quiet) -> Path:
    """Write a backup to `path`, or else to the backup folder. It is never pruned."""
    key, home = clinic_keys(clinic)[0], _home_for_supervisor(clinic)
    path = path or catalogue.new_path(home, catalogue.backup_folder(home), BackupKind.MANUAL)
    check_replaceable(path, partial(catalogue.is_backup_of, clinic.id), "a backup of this clinic")
    write_backup(clinic.engine, key, path, progress)
    log_now_or_later(clinic, "backup_made", role="supervisor", detail=str(path))
    return path


def back_up_daily(clinic: Clinic, progress: Progress = quiet) -> None:
    """Take today's backup unless it is there. Of a server's clinic, only supervisors' machines keep one."""
    if clinic.key is None or (clinic.folder is None and clinic.user.role != "supervisor"):
        return
    home = home_of(clinic.id, clinic.folder)
    chosen, spare = catalogue.backup_folder(home), catalogue.spare_folder(home)
    try:
        _take_daily(clinic, home, chosen, progress)
        if not catalogue.choice_is_damaged(home):
            return
        why = "The note of the chosen backup folder is damaged: choose it again, under Clinic, Backups."
    except UserError as error:
        if chosen == spare or isinstance(error, DamagedError):
            raise
        _take_daily(clinic, home, spare, progress)
        # Not the error itself: it names a new file each time, and so would be told again every hour.
        why = f"Cannot write to {chosen}: its drive may be missing, full or read-only."
    raise UserError(f"{why} Today's backup went to {spare} instead.")


def list_backups(clinic: Clinic) -> tuple[Path, list[Backup]]:
    """The backup folder, and this machine's backups of the clinic, latest first."""
    home = _home_for_supervisor(clinic)
    return catalogue.backup_folder(home), catalogue.backups_of(home)


def choose_backup_folder(clinic: Clinic, folder: Path) -> None:
    clinic_keys(clinic)
    home = _home_for_supervisor(clinic)
    check_writable(folder / "backups")  # a slow drive must not hold up those who are writing
    with clinic.changing("backup_folder_chosen", role="supervisor", detail=str(folder)):
        catalogue.set_backup_folder(home, folder)


def _home_for_supervisor(clinic: Clinic) -> Path:
    with clinic.reading("supervisor"):
        return home_of(clinic.id, clinic.folder)


def _take_daily(clinic: Clinic, home: Path, folder: Path, progress: Progress) -> None:
    if any(one.made.astimezone().date() == date.today() for one in catalogue.dailies_in(home, folder)):
        return
    path = catalogue.new_path(home, folder, BackupKind.DAILY)
    write_backup(clinic.engine, clinic_keys(clinic)[0], path, progress)
    log_now_or_later(clinic, "daily_backup_made", detail=str(path))
    catalogue.prune(home, folder)
