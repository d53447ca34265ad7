from datetime import date

import pytest

from core.errors import UserError
from core.evaluation.settings import Settings
from core.records.cases import LeftOut
from db.analysis.references import current_reference, go_back, propose, publish, publish_default
from db.analysis.runs import run_evaluation
from db.backup.restore import restore
from db.backup.write import back_up
from db.records.clients import find_client
from db.records.corrections import merge_clients
from db.records.timeline import view_client
from db.rights.entries import client_with_id
from db.rights.opt_outs import opt_in, opt_out
from db.transfer.exports import export_cohort
from db.transfer.imports import import_cohort
from db.transfer.merge.merging import merge
from db.transfer.reference_file import receive_reference, send_reference
from tests.clinics import SUPERVISOR
from tests.extracts import cohort_in
from tests.marked import ID, OTHERS, extract
from tests.visits import new_client


@pytest.fixture
def client(clinic):
    import_cohort(clinic, extract(), "extract.csv")
    return client_with_id(clinic, ID)


def votes(reference, client):
    return reference.own_row(client) >= 0


def test_they_are_nobodys_neighbour_from_the_next_reference_on(clinic, clinician, client, tmp_path):
    first = publish_default(clinic)
    proposal = propose(clinic, run_evaluation(clinic, Settings(folds=5)), "knn")
    opt_out(clinician, client)
    assert view_client(clinician, client, date.today()).opted_out
    assert votes(current_reference(clinic), client)

    second = publish_default(clinic)
    assert (votes(second, client), len(second.cases)) == (False, OTHERS)
    assert run_evaluation(clinic, Settings(folds=5)).run.left_out == {LeftOut.OPTED_OUT: 1}
    for way_back, old in ((go_back, first), (publish, proposal)):
        with pytest.raises(UserError, match="opted out"):
            way_back(clinic, old, replacing=second.id)
    for identified in (False, True):
        export_cohort(clinic, tmp_path / "out.csv", identified=identified)
        assert len(cohort_in(tmp_path / "out.csv").clients) == OTHERS + identified

    opt_in(clinician, client)
    assert votes(publish_default(clinic), client)


def test_it_holds_for_every_entry_of_the_person(clinic, client):
    second = new_client(clinic, "again")
    opt_out(clinic, second.id)
    merge_clients(clinic, find_client(clinic, client), second)
    assert not votes(publish_default(clinic), client)
    opt_in(clinic, client)
    assert votes(publish_default(clinic), client)


def test_a_workstation_honours_it_and_passes_it_on(make_clinic, clinic, client, tmp_path):
    publish_default(clinic)
    station, path = make_clinic(), tmp_path / "sent.rlreference"
    import_cohort(station, extract(), "extract.csv")
    opt_out(station, client)
    receive_reference(station, path, send_reference(clinic, path))
    assert len(current_reference(station).cases) == OTHERS
    merge(clinic, back_up(station, tmp_path / "station"), SUPERVISOR)
    assert not votes(publish_default(clinic), client)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_restore_does_not_take_it_back(make_clinic, clinic, client, tmp_path):
    old = back_up(clinic, tmp_path / "old")
    opt_out(clinic, client)
    clinic.close()
    restore(old, str(clinic.folder), SUPERVISOR)
    assert not votes(publish_default(make_clinic.open(clinic)), client)
