from contextlib import closing

import pytest

from core.errors import UserError
from core.records.episodes import Status
from db.access.opening import open_clinic
from db.analysis.monitoring import check_fit
from db.analysis.references import current_reference
from db.analysis.runs import evaluated_study, open_run
from db.demo import open_demo
from tests.clinics import SUPERVISOR
from tests.visits import found, listed


def test_the_demo_is_a_clinic_with_a_past_and_up_to_date():
    with closing(open_demo(instrument="interrai-hc")) as clinic:
        reference = current_reference(clinic)
        kept = open_run(clinic, reference.run)
        assert (len(reference.cases), reference.cases.outcome.sum()) == (24_724, 6_567)
        assert evaluated_study(clinic, kept) is not None  # the run is of what the clinic holds
        assert check_fit(clinic, reference) is None
        assert kept.run.practice.known.size > 100
        assert {entry.status for entry in found(clinic, "Example")} == set(Status)
        due = listed(clinic, "Follow-up due")
        assert [entry.name for entry in listed(clinic, "My drafts")] == ["Example, reassessment begun"]
        assert "Example, not referred" in {entry.name for entry in listed(clinic, "Positive, not referred")}
        assert "Example, back from hospital" in {entry.name for entry in due}
        assert {entry.status for entry in due} == {Status.ACTIVE, Status.IN_HOSPITAL}
    with pytest.raises(UserError, match="holds the demo"):
        open_clinic(str(clinic.folder), SUPERVISOR)
