"""The audit log, in words."""

from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction
from pathlib import Path

from app.text.clients.conflicts import SUBJECTS
from app.text.clients.worklists import list_title
from app.text.phrases import dotted
from app.text.prediction.methods import method_label
from app.text.synthetic import clinic_title
from core.dates import local_time
from core.numbers import counted, percent
from core.sheets import Cell, Sheet
from db.access.audit import AuditPage, Event
from db.actions import Action
from db.clinic import Clinic
from db.formats.details import Detail, RunOutline

ACTIONS: dict[Action, str] = {
    # Signing in and accounts
    "clinic_created": "Created the clinic",
    "signed_in": "Signed in",
    "sign_in_failed": "Failed to sign in",
    "wrong_password": "Gave a wrong password",
    "window_unlocked": "Unlocked the window",
    "account_added": "Added an account",
    "account_disabled": "Disabled an account",
    "account_enabled": "Enabled an account",
    "role_changed": "Changed a role",
    "password_changed": "Changed their password",
    "password_reset": "Reset a password",
    "password_recovered": "Set their password with the recovery key",
    "recovery_key_replaced": "Replaced the recovery key",
    "idle_lock_set": "Set the idle lock",
    "key_changed": "Changed the clinic's key",
    "clinic_reencrypted": "Encrypted the clinic under its new key",
    "own_key_made": "Was given a key of their own",
    "recovery_key_confirmed": "Confirmed the recovery key",
    "key_file_rebuilt": "Rebuilt the key file",
    "audit_exported": "Exported the audit log",
    # Records
    "client_added": "Added a client",
    "client_edited": "Edited a client",
    "client_viewed": "Viewed a client",
    "assessment_signed": "Signed an assessment",
    "assessment_amended": "Amended an assessment",
    "assessment_struck_out": "Struck out an assessment",
    "summary_made": "Made a summary to print or save",
    "draft_discarded": "Discarded a draft",
    "outcome_given": "Entered an outcome by hand",
    "discharge_recorded": "Recorded a discharge",
    "referral_made": "Made a referral",
    "referral_updated": "Updated a referral",
    "referral_struck_out": "Struck out a referral",
    "clients_merged": "Merged two clients",
    "clients_unmerged": "Unmerged two clients",
    "record_moved_away": "Moved a record from a client",
    "record_moved_here": "Moved a record to a client",
    "client_assigned": "Assigned a client",
    "clients_handed_over": "Handed over clients",
    "draft_handed_over": "Handed over a draft",
    "list_printed": "Printed a list of clients",
    "list_exported": "Exported a list of clients",
    "reassessment_interval_set": "Set the reassessment interval",
    "signature_set": "Set a name and designation",
    "discharge_struck_out": "Struck out a discharge",
    # A client's rights
    "record_copied": "Made a copy of a client's record",
    "opted_out": "Recorded that a client opts out",
    "opted_in": "Recorded that a client opts back in",
    "client_erased": "Erased a client",
    "erasures_received": "Carried out erasures made elsewhere",
    # Backups
    "backup_made": "Made a backup",
    "daily_backup_made": "Made the daily backup",
    "backup_folder_chosen": "Chose the backup folder",
    "backup_restored": "Restored a backup",
    "backup_recovered": "Restored a backup with the recovery key",
    "changes_lost": "Found that saved changes had been lost",
    # Analysis
    "evaluation_run": "Ran an evaluation",
    "report_saved": "Saved an evaluation report",
    "reference_published": "Published a reference",
    "reference_reverted": "Went back to a reference",
    "instrument_corrected": "Corrected the instrument",
    "scenario_saved": "Saved a scenario",
    "scenario_removed": "Removed a scenario",
    # Transfer
    "file_imported": "Imported a file",
    "import_withdrawn": "Withdrew an import",
    "exported_identified": "Exported identified records",
    "exported_deidentified": "Exported de-identified records",
    "backup_merged": "Merged a backup",
    "version_chosen": "Chose between two versions",
    "reference_sent": "Sent a reference",
    "reference_received": "Received a reference",
    "own_clients_recognised": "Recognised own clients in a reference",
    "clinic_moved": "Moved the clinic to a server",
}
NO_MATCH = "No event matches."


def detail_of(action: Action, detail: Detail) -> str:
    text, number = detail.text, detail.number
    if detail.run:
        return f"{text}: {_outline(detail.run)}" if text else _outline(detail.run)
    if action == "version_chosen":
        return SUBJECTS.get(text, text)
    if detail.role:
        return f"{text}, {detail.role}"
    if detail.as_of and action == "backup_merged":
        return f"{clinic_title(text, detail.synthetic)} as of {local_time(detail.as_of)}"
    if detail.as_of:
        return f"{text}, of {local_time(detail.as_of)}"
    return text if number is None else _numbered(action, text, number)


def _numbered(action: Action, text: str, number: int) -> str:
    match action:
        case "idle_lock_set":
            return f"{number} min"
        case "reassessment_interval_set":
            return f"{number} days"
        case "changes_lost":
            return counted(number, "change")
        case "instrument_corrected":
            return f"Version {number}"
        case "reference_published" | "reference_reverted":
            return f"Reference {number}"
        case "reference_sent":
            return f"Reference {number}: {text}"
        case "reference_received":
            return f"Reference {number} of {text}"
        case "list_printed" | "list_exported":
            text = list_title(text)
        case "audit_exported":
            return f"{text}: {counted(number, 'event')}"
        case "exported_identified" if not text:  # `evaluate --table predictions` names no file
            return f"Held-out predictions: {counted(number, 'row')}"
    return f"{text}: {counted(number, 'client')}"


def _outline(run: RunOutline) -> str:
    others = [method_label(method) for method in run.other_methods]
    return dotted(
        counted(run.clients, "client"),
        f"K = {run.k:,}",
        f"threshold {percent(Fraction(run.threshold))}",
        f"from {run.start}" if run.start else "",
        f"to {run.end}" if run.end else "",
        f"capacity {percent(Fraction(run.capacity), 0)}" if run.capacity else "",
        f"tested from {run.test_from}" if run.test_from else "",
        "paper protocol" if run.paper_protocol else "",
        f"a sample of {run.sampled:,}" if run.sampled else "",
        "cross-validated" if run.cross_validated else "",
        *(others if len(others) < 2 else [f"{len(others)} more methods"]),
        f"{run.called} in 100 called: {run.found} found, {run.missed} missed",
    )


def run_title(made: datetime, detail: Detail) -> str:
    return f"{local_time(made)} · {detail_of('evaluation_run', detail)}"


def as_sheet(clinic: Clinic, events: Iterable[Event]) -> Sheet:
    label: dict[str, Cell] = {"synthetic": True} if clinic.synthetic else {}

    def row(event: Event) -> list[Cell]:
        at, action = event.at.astimezone().isoformat(timespec="seconds"), ACTIONS[event.action]
        detail = detail_of(event.action, event.detail)
        return [at, event.user, action, event.client_id, detail, event.merged, *label.values()]

    columns = ["time", "user", "action", "client_id", "detail", "merged", *label]
    return Sheet("Audit log", columns, list(map(row, events)))


def who(event: Event) -> str:
    return f"{event.user} (merged)" if event.merged else event.user


def shown(page: AuditPage) -> str:
    every = counted(page.matching, "event")
    return f"The latest {len(page.events):,} of {every}" if len(page.events) < page.matching else every


def exported(count: int, path: Path) -> str:
    return f"Wrote {counted(count, 'event')} to {path}. It holds client ids and is not encrypted."
