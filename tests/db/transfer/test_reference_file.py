from dataclasses import replace

import numpy as np
import pytest

from core.columns import UNKNOWN
from core.errors import UserError
from core.prediction.features import Features
from core.records.matching.hashing import client_key
from db import schema
from db.analysis.references import current_reference, publish_default
from db.clinic import Clinic
from db.formats.references import unpack_cases
from db.transfer.imports import import_cohort
from db.transfer.reference_file import _read, receive_reference, recognise_own_clients, send_reference
from tests.records import damage, live_rows, made_up_cohort
from tests.visits import new_client


@pytest.fixture
def cohort():
    """Its first 100 clients have a name and a birth date, and the others only an id."""
    cohort = made_up_cohort(300)
    named = np.arange(len(cohort.clients)) < 100
    clients = replace(
        cohort.clients,
        client_id=np.array([f"MARKER{number:04}" for number in range(len(named))], object),
        name=np.where(named, "Zzmarkername", "").astype(object),
        birth_date=np.where(named, np.datetime64("1931-02-03"), np.datetime64("NaT", "D")),
    )
    return replace(cohort, clients=clients)


@pytest.fixture
def sent(clinic, cohort, tmp_path):
    import_cohort(clinic, cohort, "extract.csv")
    publish_default(clinic)
    return tmp_path / "r", send_reference(clinic, tmp_path / "r")


def test_a_new_workstation_predicts_as_the_main_clinic_does(make_clinic, clinic, sent):
    workstation = make_clinic()
    for _ in range(2):
        receive_reference(workstation, sent[0], sent[1].lower())
    ours, theirs = current_reference(clinic), current_reference(workstation)
    assert (theirs.number, theirs.threshold, theirs.accuracy) == (1, ours.threshold, ours.accuracy)
    one, other = (
        reference.voter.vote(Features.of(ours.instrument, ours.cases)) for reference in (ours, theirs)
    )
    assert np.array_equal(one.probability, other.probability)
    assert live_rows(workstation, schema.clients) == []


def test_even_decrypted_it_names_nobody_and_gives_away_no_id(clinic, sent):
    assert b"North" not in sent[0].read_bytes()
    content = _read(*sent)
    assert b"marker" not in (repr(content).encode() + content.cases).lower()
    cases, keys = unpack_cases(content.cases)
    assert np.isnat(cases.date).all()
    clients = live_rows(clinic, schema.clients)
    assert set(keys.tolist()) == {0, *(client_key(row.client) for row in clients if row.name)}


def test_a_client_entered_afresh_does_not_vote_on_themselves(make_clinic, clinic, sent):
    workstation = make_clinic()
    receive_reference(workstation, *sent)
    known = next(row for row in live_rows(clinic, schema.clients) if row.name)
    client = new_client(workstation, known.client_id, known.name.upper(), known.birth_date)
    assert (
        current_reference(workstation).own_row(client.id)
        == current_reference(clinic).own_row(client.id)
        != UNKNOWN
    )


@pytest.mark.parametrize("history_first", [True, False])
def test_a_workstation_recognises_its_own_unnamed_clients(make_clinic, clinic, cohort, sent, history_first):
    workstation = make_clinic()
    steps = [
        lambda: import_cohort(workstation, cohort, "own.csv"),
        lambda: receive_reference(workstation, *sent),
    ]
    for step in steps if history_first else reversed(steps):
        step()
    ours, theirs = current_reference(clinic), current_reference(workstation)
    for client in live_rows(workstation, schema.clients):
        here, there = ours.own_row(client.client), theirs.own_row(client.client)
        assert (here == UNKNOWN) == (there == UNKNOWN)
        assert (ours.cases.answers[here], ours.cases.outcome[here]) == (
            theirs.cases.answers[there],
            theirs.cases.outcome[there],
        )


def test_what_cannot_be_used_is_refused(make_clinic, sent, checks, tmp_path):
    path, code = sent
    workstation = make_clinic()
    with pytest.raises(UserError, match="Publish one"):
        send_reference(workstation, tmp_path / "none")
    with pytest.raises(UserError, match="code is wrong"):
        receive_reference(workstation, path, code[:-1])
    with pytest.raises(UserError, match="never mix"):
        receive_reference(make_clinic(synthetic=True), path, code)
    with pytest.raises(UserError, match="misread"):
        receive_reference(make_clinic(checks / "ist.toml"), path, code)
    for at in (0.5, 0):
        damage(path, at)
        with pytest.raises(UserError, match="damaged"):
            receive_reference(workstation, path, code)
    assert current_reference(workstation) is None


def test_recognising_clients_undoes_no_publication_made_meanwhile(make_clinic, cohort, sent, monkeypatch):
    workstation, writing = make_clinic(), Clinic.writing
    receive_reference(workstation, *sent)
    monkeypatch.setattr("db.transfer.imports.recognise_own_clients", lambda clinic: None)
    import_cohort(workstation, cohort, "own.csv")

    def after_someone_else(*arguments):
        monkeypatch.setattr(Clinic, "writing", writing)
        publish_default(workstation)
        return writing(*arguments)

    monkeypatch.setattr(Clinic, "writing", after_someone_else)
    recognise_own_clients(workstation)
    assert current_reference(workstation).number == 2
