"""What an import would add and has added, and what its withdrawal keeps."""

from collections.abc import Sequence

from core.files.import_plan import ImportCounts
from core.files.questions import Question
from core.files.reading import Reading
from core.numbers import counted
from db.transfer.withdrawals import WithdrawalResult

SET_THE_END = "If it was drawn on another day, set that above."
NO_ROWS = "The file has no rows."
ADDED = "Added {what}."
NO_PROBLEMS = "No row has a problem."
NOT_CHECKED_YET = "Rows are checked once the columns are settled."
PROBLEMS_SAVED = "Saved the problem rows to {path}. The file is not encrypted."
NONE_YET = "Nothing has been imported yet."
ABOUT_IMPORTING = (
    "Bring in assessments or discharges from a CSV, Excel, SPSS, Stata, SAS or FHIR file. You see what it"
    " would add before anything is written."
)
WITHDRAWING = (
    "{file} added {what}. They will leave the clinic's lists, evaluations and exports. Work done since on"
    " its clients stays, as does all that another imported file holds."
)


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


def still_to_settle(questions: Sequence[Question]) -> str:
    texts = [question.text for question in questions]
    more = [f"And {len(texts) - 2} more, marked below."] if len(texts) > 3 else texts[2:]
    return "\n".join(texts[:2] + more)


def will_add(reading: Reading, counts: ImportCounts) -> str:
    adds = added(counts)
    text = f"Importing will add {adds}."
    if reading.problems:
        wrong = counted(reading.problems.wrong_rows, "row is", "rows are")
        text = f"{wrong} wrong. Map local codes, correct the file, or leave such rows out and add {adds}."
    return text if reading.has_ids else f"{text} No column is read as the client id."


def has_added(counts: ImportCounts, *, dry_run: bool = False) -> str:
    said = f"Would add {added(counts)}." if dry_run else f"Added {added(counts)}."
    return f"{said} Already present: {counted(counts.present, 'assessment')}." if counts.present else said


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
