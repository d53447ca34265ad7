"""Merging a workstation's backup, and sharing a reference as a file."""

from pathlib import Path

from app.text.clinic.audit import detail_of
from app.text.phrases import tallied
from core.numbers import counted
from db.transfer.merge.merging import Merged
from db.transfer.reference_file import Received

BEFORE_MERGE = "You will see what {file} adds before anything is written."
PREVIEW = "From {origin}. Nothing here is overwritten."
NOTHING_NEW = "The clinic already holds all of it."
NO_CONFLICTS = "Nothing to choose. If two workstations change one record differently, it is listed here."
ABOUT_MERGING = (
    "Add a workstation's records from its backup. Nothing is overwritten, the order does not matter, and"
    " merging the same backup again does no harm."
)
ABOUT_SHARING = (
    "The reference in use travels as one encrypted file without names, ids or dates, so that a new"
    " workstation predicts from its first day."
)
MERGED = "Merged {origin}: {changes}. The published reference is unchanged."
CHOOSING = "Only the differences are shown. What you do not keep stays in the history."
CHOSEN = "The chosen version now stands alone."
NO_REFERENCE = "No reference is in use yet. Publish one under Evaluation first."
CODE_ADVICE = "The workstation needs this code to open {file}. Send the two by different routes."
RECEIVING = "The form will predict from {file}. Under Evaluation you can go back."
_ERASED_THERE = "Clients erased there, who are erased here too"


def origin(merged: Merged) -> str:
    return detail_of("backup_merged", merged.origin)


def changes(merged: Merged) -> str:
    counts = {"client": merged.clients, "assessment": merged.assessments, "discharge": merged.discharges}
    return ", ".join(f"{'−' if n < 0 else '+'}{counted(abs(n), noun)}" for noun, n in counts.items())


def remarks(merged: Merged) -> list[str]:
    said = {
        "Amendments, strike-outs and withdrawals brought in": merged.corrections,
        "Records held on both sides, which count once": merged.repeats,
        "Records with differing versions, for you to choose between": merged.conflicts,
        "Ids shared by clients whose names or birth dates differ, who stay apart": merged.shared_ids,
        _ERASED_THERE: merged.erased,
        "Clients erased here, who are not brought back": merged.kept_out,
        "Unsigned drafts, which stay on the workstation": merged.drafts,
    }
    widened = ["The instrument here gains the items or codes that the workstation added to its own."]
    return tallied(said) + (widened if merged.widened else [])


def sent(path: Path, *, synthetic: bool) -> str:
    if synthetic:
        return f"Wrote {path}, an encrypted reference of synthetic data."
    return f"Wrote {path}, an encrypted reference."


def now_in_use(received: Received) -> str:
    head = received.head
    cases = counted(head.size, "synthetic case" if head.synthetic else "case")
    said = f"The form now uses reference {received.number} of {head.source}, with {cases}."
    return f"{said} {_ERASED_THERE}: {received.erased:,}." if received.erased else said
