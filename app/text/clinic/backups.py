"""Backups and restoring, in words."""

from pathlib import Path

from app.text.synthetic import clinic_title
from core.dates import local_time
from db.backup.restore import KeyFileRebuilt, Restored
from db.snapshots.catalogue import BackupKind

KINDS = {BackupKind.DAILY: "Daily", BackupKind.MANUAL: "On request", BackupKind.UPGRADE: "Before an upgrade"}
DAILY = (
    "One is made and verified on each day that the clinic is used. Keep them on another drive:"
    " a backup on this disk is lost with it."
)
TO_CARRY = (
    "One encrypted file, to restore on another computer or to merge into the main clinic."
    " A supervisor's password or the recovery key opens it."
)
NONE_YET = "There is no backup yet."
WRITING = "Writing the backup and reading it back."
CLOSES_FIRST = "The clinic closes first. Nothing changes until you have given your password."


def new_ones_go_to(folder: Path) -> str:
    return f"New backups go to {folder}"


def written(path: Path, *, synthetic: bool) -> str:
    if synthetic:
        return f"Wrote and verified {path}, an encrypted backup of synthetic data."
    return f"Wrote and verified {path}, an encrypted backup."


def daily_problem(message: str) -> str:
    return f"The daily backup met a problem. {message}"


def restored(result: Restored | KeyFileRebuilt) -> str:
    if isinstance(result, KeyFileRebuilt):
        return "Only the key file was damaged. It has been rebuilt, and no work was lost."
    sentences = [
        f"Restored {clinic_title(result.clinic, result.synthetic)} as it was at {local_time(result.as_of)}.",
        "Passwords are unchanged." if result.passwords_kept else "Passwords are those of that time.",
    ]
    if result.replaced:
        sentences.append(f"What it replaced is kept in {result.replaced}.")
    return " ".join(sentences)
