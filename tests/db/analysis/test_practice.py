import pytest

from app.text.evaluation.over_time.practice import practice_decisions, practice_record
from core.evaluation.settings import Settings
from core.stats.confusion import Confusion
from db.analysis.practice import load_practice
from db.analysis.references import publish_default
from db.analysis.runs import open_run, run_evaluation
from db.clinic import NotAllowedError
from db.records.assessments import strike_out
from db.records.discharges import record_discharge
from tests.evaluations import add_history
from tests.visits import complete_draft, days_ago, new_client, sign_draft

FIRES = {"h2a": 3, "h2b": 3, "h3": 1}


def test_signed_calls_and_decisions_are_set_against_what_happened(clinic):
    def signed(name, days, disposition, reference=None, **options):
        client = new_client(clinic, name)
        record = sign_draft(clinic, complete_draft(client, days, **options), reference)
        if disposition:
            record_discharge(clinic, client.id, days_ago(days - 10), disposition)
        return record

    add_history(clinic, 200)
    signed("before any reference", 500, "home", decision="refer", **FIRES)
    reference = publish_default(clinic)
    shown = [
        signed(name, days, disposition, decision=decision, reference=reference, **codes).result.similar.call
        for name, days, disposition, decision, codes in (
            ("missed", 500, "home", "do_not_refer", {}),
            ("deferred", 500, "died", "defer", FIRES),
            ("early", 30, "long_term_care", "refer", {}),
        )
    ]
    signed("waiting", 30, None)
    strike_out(clinic, signed("in error", 500, "home"), "wrong client")

    practice = load_practice(clinic)

    assert (practice.size, practice.known.size, practice.where(lambda kind: kind.early).size) == (5, 4, 1)
    cap, similar, clinicians = (Confusion(*row[2:6]) for row in practice_record(clinic, practice).rows)
    assert (cap, clinicians) == (Confusion(1, 1, 1, 1), Confusion(1, 1, 1, 0))
    assert similar == Confusion(shown[0], sum(shown[1:]), 1 - shown[0], 2 - sum(shown[1:]))
    assert ["No estimate", "Referred", 1] in [row[:3] for row in practice_decisions(clinic, practice).rows]
    assert open_run(clinic, run_evaluation(clinic, Settings()).id).run.practice == practice


def test_it_is_for_supervisors(clinician):
    with pytest.raises(NotAllowedError):
        load_practice(clinician)
