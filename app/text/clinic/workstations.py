"""What a merge did, and what a reference file brought."""

from core.numbers import counted
from db.transfer.merge.merging import Merged
from db.transfer.reference_file import Received


def changes(merged: Merged) -> str:
    counts = {"client": merged.clients, "assessment": merged.assessments, "discharge": merged.discharges}
    return ", ".join(f"{'−' if n < 0 else '+'}{counted(abs(n), noun)}" for noun, n in counts.items())


def remarks(merged: Merged) -> list[str]:
    said = {
        "Amendments, strike-outs and withdrawals brought in": merged.corrections,
        "Records held on both sides, which count once": merged.repeats,
        "Records with differing versions, for you to choose between": merged.conflicts,
        "Ids shared by clients whose names or birth dates differ, who stay apart": merged.shared_ids,
        "Clients erased there, who are erased here too": merged.erased,
        "Clients erased here, who are not brought back": merged.kept_out,
        "Unsigned drafts, which stay on the workstation": merged.drafts,
    }
    widened = ["The instrument here gains the items or codes that the workstation added to its own."]
    counts = [f"{text}: {count:,}." for text, count in said.items() if count > 0]
    return [*counts, *(widened if merged.widened else [])]


def now_in_use(received: Received) -> str:
    head = received.head
    cases = counted(head.size, "synthetic case" if head.synthetic else "case")
    return f"The form now uses reference {received.number} of {head.source}, with {cases}."
