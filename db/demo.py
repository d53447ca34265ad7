"""The synthetic demo clinic. It lives in a folder of its own, apart from any real one."""

import tempfile
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from core.errors import UserError
from core.instruments.answers import split
from core.instruments.instrument import DISPOSITIONS, instrument_text
from core.prediction.reference import Reference
from core.prediction.result import assess
from core.progress import Progress, part, quiet
from db.access.opening import create_demo_clinic, open_demo_clinic
from db.clinic import Clinic
from db.engine.folders import data_folder
from db.records.assessments import sign
from db.records.clients import Details, add_client
from db.records.discharges import record_discharge
from db.records.drafts import Content, Decision, Draft, save_draft

# By name, events as (days ago, answers or a disposition, decision). Answers without a decision are a draft.
# None has a settled outcome yet, so the demo's cases are just the synthetic cohort's.
_EXAMPLES: dict[str, list[tuple[int, str, Decision | None]]] = {
    "Example, improved": [
        (400, "0|3|2|4|3|4|0|3|3|5|0|2|1|0|0|1|1|1|1", "refer"),
        (220, "0|2|1|3|2|3|0|2|2|4|0|1|0|0|0|0|1|1|0", "refer"),
        (40, "0|0|0|3|1|2|0|0|1|3|0|1|0|0|0|0|1|0|0", "do_not_refer"),
    ],
    "Example, long-term care": [
        (380, "2|3|3|5|4|4|1|4|4|5|3|0|0|1|0|0|0|0|0", "do_not_refer"),
        (200, "long_term_care", None),
    ],
    "Example, discharged home": [
        (150, "0|2|0|3|0|3|0|0|0|4|0|2|1|0|0|1|1|1|0", "refer"),
        (40, "home", None),
    ],
    "Example, follow-up due": [(340, "0|0|0|3|2|3|0|0|2|4|1|0|1|0|1|0|0|0|0", "refer")],
    "Example, outcome missing": [(600, "0|0|0|2|0|0|0|0|0|3|0|0|0|1|0|0|0|0|0", "do_not_refer")],
    "Example, not referred": [(20, "0|0|0|0|0|1|0|0|0|3|0|2|1|0|0|1|1|1|0", "defer")],
    "Example, reassessment begun": [
        (190, "0|3|2|4|3|3|0|2|3|4|1|2|1|1|0|0|0|0|0", "refer"),
        (0, "0|3|0|4|2|3|0|0|2|4|1|2|1|0|0|1|1||", None),
    ],
}


def open_demo(progress: Progress = quiet) -> Clinic:
    """Open it, building it first if this is its first use."""
    folder = data_folder() / "demo"
    if not folder.exists():
        _build(folder, progress)
    return open_demo_clinic(folder)


def _build(folder: Path, progress: Progress) -> None:
    # Not needed again, so kept off the way to the first window.
    from core.records.synthetic import synthetic_cohort
    from db.analysis.references import publish_default
    from db.transfer.imports import import_cohort

    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Built aside, so that one cut short is never mistaken for the demo.
        with tempfile.TemporaryDirectory(prefix=".demo-", dir=folder.parent) as scratch:
            built = Path(scratch) / "demo"
            with closing(create_demo_clinic(built, instrument_text())) as clinic:
                import_cohort(clinic, synthetic_cohort(), "Synthetic cohort", part(progress, 0, 0.6))
                _add_examples(clinic, publish_default(clinic, part(progress, 0.6, 1)))
            if not folder.exists():
                built.rename(folder)
    except OSError as error:
        raise UserError(f"Cannot make the demo in {folder}: {error.strerror}.") from None


def _add_examples(clinic: Clinic, reference: Reference) -> None:
    instrument, regions = clinic.instrument, sorted(set(reference.cases.region))
    for number, (name, events) in enumerate(_EXAMPLES.items(), start=1):
        born = date(1934 + 2 * number, number, 3 * number)
        client = add_client(clinic, Details(f"DEMO{number}", name, born, "FM"[number % 2], regions[number]))
        for days_ago, what, decision in events:
            day = date.today() - timedelta(days_ago)
            if what in DISPOSITIONS:
                record_discharge(clinic, client.id, day, what)
                continue
            draft = Draft(client, Content(date=str(day), answers=split(instrument, what), decision=decision))
            if decision:
                sign(clinic, draft, assess(instrument, draft.content.answers, reference))
            else:
                save_draft(clinic, draft)
