"""What an import adds, and what its withdrawal keeps."""

from core.files.import_plan import ImportCounts
from core.numbers import counted
from db.transfer.withdrawals import WithdrawalResult


def added(counts: ImportCounts) -> str:
    """As in “2 new clients, 3 assessments”."""
    nouns = {
        "new client": counts.clients,
        "assessment": counts.assessments,
        "discharge": counts.discharges,
        "later outcome": counts.outcomes,
        "completed assessment": counts.completed,
        "updated client": counts.updated_clients,
    }
    said = [counted(count, noun) for noun, count in nouns.items() if count]
    if counts.followed and not said:
        return f"a later end to the records of {counted(counts.followed, 'client')}"
    return ", ".join(said) or "nothing"


def left_out(counts: ImportCounts) -> list[str]:
    text = (
        "Rows whose note, region, assessor or age is left out, since the assessment has its own, "
        f"was signed or corrected here, or cannot be told: {counts.left_out:,}."
    )
    erased = f"Clients who were erased here, and whose rows are left out: {counts.erased:,}."
    gap = (
        f"Nothing is known of the {counts.gap:,} days between the clinic's records and this file. If an "
        "extract is missing, import it, and then this one again. Until then some outcomes may be wrong."
    )
    later = (
        f"Clients whose records already end later, and stay so: {counts.outlasting:,}. If that end is wrong, "
        "withdraw the import that set it."
    )
    said = {text: counts.left_out, erased: counts.erased, gap: counts.gap, later: counts.outlasting}
    return [each for each, count in said.items() if count]


def withdrawn(kept: WithdrawalResult, *, published: bool) -> str:
    said = ["The import is withdrawn."]
    if kept.in_other_imports:
        said.append(f"Kept {counted(kept.in_other_imports, 'assessment')} that another file holds.")
    if kept.clients_worked_on:
        said.append(f"Kept {counted(kept.clients_worked_on, 'client')} worked on since.")
    if published:
        said.append("The published reference is unchanged: publish a new one under Evaluation.")
    return " ".join(said)


def exported(*, identified: bool, synthetic: bool) -> str:
    """What kind of records an export has."""
    kind = "identified" if identified else "de-identified"
    return f"synthetic {kind}" if synthetic else kind
