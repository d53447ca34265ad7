"""What the first release stored is still read, whole. Every value here is what that release gave."""

import json
import shutil
from contextlib import closing
from datetime import date
from fractions import Fraction
from pathlib import Path
from uuid import UUID

import pytest

from app.text.clients.records import how_it_ended
from app.text.clinic.audit import detail_of
from app.text.evaluation.terms import group_name
from core.evaluation.settings import Settings
from core.instruments.answers import split
from core.instruments.instrument import load_instrument
from core.prediction.result import Voters, assess
from core.progress import quiet
from core.stats.confusion import Confusion
from db import migrations, schema
from db.access.accounts import idle_minutes, list_accounts
from db.access.audit import AuditFilter, read_audit
from db.access.opening import open_clinic, unlock_clinic
from db.analysis.references import current_reference, load_version, versions
from db.analysis.runs import fingerprint, load_study, open_run, past_runs
from db.analysis.scenarios import saved_scenarios
from db.backup.restore import restore
from db.engine.bulk import copy_tables
from db.engine.connections import read_from, temporary_engine, write_to
from db.engine.key_file import read_key_file
from db.engine.keys import Login, WrongPasswordError
from db.engine.server import server_engine
from db.records.assessments import read_records
from db.records.drafts import read_drafts
from db.transfer.imports import import_cohort, remembered_choices
from db.transfer.merge.conflicts import list_conflicts
from db.transfer.merge.merging import merge
from db.transfer.reference_file import receive_reference
from db.transfer.withdrawals import past_imports
from tests.clinics import CLINICIAN, PASSWORD, SUPERVISOR
from tests.extracts import cohort_in, extract, saved
from tests.records import live_rows
from tests.visits import listed, search_clients

FROZEN = Path(__file__).parent / "format1"
CODES = json.loads((FROZEN / "codes.json").read_text())
PREDICTIONS = list(map(json.loads, (FROZEN / "predictions.jsonl").read_text().splitlines()))
# By client, the voters, positive voters and call of: the record amended, its amendment, the one struck out.
SIGNED = {
    "S-knn": [(29, 17, True), (26, 11, True), (32, 7, False)],
    "S-weighted": [(80, 53, True), (75, 20, False), (85, 5, False)],
    "S-prototypes": [(40, 23, True), (31, 8, False), (63, 3, False)],
}


@pytest.fixture
def location(request, database, tmp_path):
    """The clinic as that release left it, in a folder or on a server."""
    folder = shutil.copytree(FROZEN / "clinic", tmp_path / "format1")
    if database == "sqlite":
        return str(folder)
    url = request.getfixturevalue("new_server_location")()
    (key,) = read_key_file(folder).unlock(SUPERVISOR).ring
    server = server_engine(url)
    with (
        temporary_engine(folder / "clinic.db", key) as old,
        read_from(old) as rows,
        write_to(server) as there,
    ):
        migrations.upgrade(there, "0001")
        copy_tables(rows, there)
    server.dispose()
    return url


def records_of(clinic, client_id):
    (client,) = search_clients(clinic, client_id)
    with clinic.reading() as connection:
        return read_records(clinic, connection, client)


def check_records(clinic):
    tables = (schema.clients, schema.assessments, schema.discharges)
    assert [len(live_rows(clinic, table)) for table in tables] == [306, 460, 78]
    for client_id, votes in SIGNED.items():
        first, amendment, wrong = records = records_of(clinic, client_id)[:3]
        shown = [record.result.similar for record in records]
        assert [(each.voters, each.positive, each.call) for each in shown] == votes
        assert {(each.basis.method, each.basis.threshold) for each in shown} == {
            (client_id[2:], Fraction(103, 287))
        }
        assert [(r.date, r.score, r.decision, r.made.by) for r in records] == [
            (date(2023, 2, 1), 10, "refer", "Clinician B"),
            (date(2023, 2, 1), 5, "refer", "Clinician B"),
            (date(2023, 8, 1), 0, "do_not_refer", "Clinician B"),
        ]
        assert (first.ending.successor, first.ending.reason) == (amendment.id, "Wrong column")
        assert (amendment.ending, wrong.ending.reason) == (None, "Wrong client")
        assert amendment.note == "Hb <7; “très” frail\n=1+1"

    record = records_of(clinic, "S-knn")[0]
    assert (record.client.name, record.client.region) == ("Signed Under KNN, Renamed", "Süd")
    assert record.result.cap.fires is True
    assert [len(condition.counting) for condition in record.result.cap.conditions] == [8, 1, 6]
    nearest = record.result.similar.nearest[0]
    assert (nearest.answers, nearest.outcome) == ("1|3|5|3|5|4|6|6|4|6|0|2|0|0|0|1|1|0|1", False)
    (early,) = records_of(clinic, "S-none")
    assert (early.decision, early.result.similar) == ("defer", None)
    assert [(each.client_id, each.clinician, each.review) for each in listed(clinic, "Reviews due")] == [
        ("S-none", "Clinician B", date(2023, 2, 9))
    ]
    assert listed(clinic, "Referrals waiting") == []  # what came of its decisions to refer is not known
    assert records_of(clinic, "L-1")[0].result.similar.voters == 29
    assert search_clients(clinic, "C901") == []  # withdrawn
    assert [(each.client_id, len(each.versions)) for each in list_conflicts(clinic)] == [("C003", 2)]
    assert [(past.file_name, past.added.assessments, past.withdrawn) for past in past_imports(clinic)] == [
        ("part.csv", 5, False),
        ("later.csv", 1, False),
        ("wrong.csv", 7, True),
        ("history.csv", 450, False),
    ]
    assert past_imports(clinic)[-1].until == date(2021, 12, 28)  # its last date; that release kept none
    completed = next(record for record in records_of(clinic, "C020") if record.ending)
    assert how_it_ended(completed.ending).endswith(": Completed by an import")
    log = {(e.action, detail_of(e.action, e.detail)) for e in read_audit(clinic, AuditFilter()).events}
    assert log >= {
        ("account_added", "Clinician B, clinician"),
        ("version_chosen", "Assessment"),
        ("file_imported", "history.csv: 300 new clients, 450 assessments, 75 discharges"),
        ("backup_merged", "Laptop as of 2027-01-02 14:21"),
        ("evaluation_run", "289 clients · K = 20 · threshold 36.3%"),
        ("reference_sent", "Reference 2: weighted.rlreference"),
        ("idle_lock_set", "25 min"),
    }
    scenarios = {each.name: each.scenario for each in saved_scenarios(clinic)}
    assert ", ".join(scenarios) == "betting, cutting, decision, from a run, own scores, pair, series, single"
    assert scenarios["from a run"].origin.source == "KNN in North"
    assert scenarios["series"].inputs.read().odds == Fraction(245, 6)
    assert scenarios["decision"].inputs.read().choice.flips == [Fraction(1, 6)]
    assert (sum(scenarios["own scores"].scores.positive), sum(scenarios["own scores"].scores.negative)) == (
        103,
        184,
    )


def check_predictions(reference):
    asked = [each for each in PREDICTIONS if each["method"] == reference.method]
    assert len(asked) == 19
    for then in asked:
        own = reference.own_row(UUID(then["client"])) if then["client"] else -1
        answers = split(reference.instrument, then["answers"])
        now = assess(reference.instrument, answers, reference, own).similar
        assert (now.voters, now.positive, now.call) == (then["voters"], then["positive"], then["call"])
        # Ties are now listed by their raw answers, so the first of them may stand later.
        voters = Voters.of(reference.instrument, answers, reference, own)
        assert then["nearest"] in [each.answers for each in voters]


def check_the_rest(make_clinic, location):
    clinic = make_clinic.open(location)
    check_records(clinic)
    assert (clinic.name, clinic.instrument.id, idle_minutes(clinic)) == ("Main office", "rai-hc", 25)
    assert [(account.name, account.role, account.disabled) for account in list_accounts(clinic)] == [
        ("Clinician B", "clinician", False),
        ("Supervisor A", "supervisor", False),
        ("Clinician C", "clinician", True),
    ]
    choices = remembered_choices(clinic)
    assert (set(choices.columns), choices.earlier_codes) == (
        {"ward", "bathing"},
        {"h3": {"ja": "1", "nein": "0"}},
    )

    latest, every, chosen, paper = runs = [open_run(clinic, past.id).run for past in past_runs(clinic)]
    assert [run.pooled.confusion("knn") for run in runs] == [
        Confusion(80, 52, 25, 132),
        Confusion(80, 53, 23, 131),
        Confusion(86, 85, 11, 93),
        Confusion(71, 54, 32, 130),
    ]
    assert past_runs(clinic)[2].detail.text == (
        "275 clients · K = 15 · threshold 25.0% · from 2019-02-01 · to 2020-12-31 · cross-validated"
    )
    assert [(row.label, group_name(row)) for row in (latest.tables["sex"][2], latest.tables["age"][0])] == [
        ("(X)", "Other"),
        ("(0-64)", "Under 65"),
    ]
    assert every.pooled.auc["knn"].value == 0.8022899957788097
    assert list(every.learned) == ["weighted", "prototypes", "rule", "logistic"]
    assert (chosen.settings.threshold, chosen.settings.start) == (Fraction(1, 4), date(2019, 2, 1))
    assert (paper.settings.sample, len(paper.samples), latest.practice.size) == (100, 2, 9)

    references = [load_version(clinic, version) for version in versions(clinic)]
    assert [(each.number, each.method, each.k, each.accuracy[each.method]) for each in references] == [
        (1, "knn", 20, Confusion(80, 53, 23, 131)),
        (3, "prototypes", 20, Confusion(71, 35, 32, 149)),
        (2, "weighted", 75, Confusion(75, 44, 28, 140)),
    ]
    assert current_reference(clinic).id == references[0].id
    assert [cases.both + cases.second_only for cases, _ in (each.joint for each in references)] == [
        80,
        71,
        75,
    ]
    for reference in references:
        check_predictions(reference)

    clinician = make_clinic.open(location, CLINICIAN)
    with clinician.reading() as connection:
        nameless, begun, amending = (draft.content for draft in read_drafts(clinician, connection))
    assert (nameless.date, nameless.answers) == ("1 Mar", {"h2j": "8"})
    assert (begun.answers, begun.note) == ({"h2a": "0", "h2b": "3", "c3": "1"}, "To finish")
    assert (amending.amends, amending.reason) == (records_of(clinic, "S-weighted")[-1].id, "Half done")


def test_the_clinic_opens(make_clinic, location):
    check_the_rest(make_clinic, location)
    with pytest.raises(WrongPasswordError):
        open_clinic(location, Login("Clinician C", PASSWORD))


def test_its_recovery_key_opens_it(location):
    with closing(unlock_clinic(location, Login("", CODES["recovery"]))) as clinic:
        assert clinic.name == "Main office"


@pytest.mark.parametrize("database", ["sqlite"])
def test_its_backup_is_restored(make_clinic, tmp_path):
    restore(FROZEN / "clinic.rlbackup", str(tmp_path / "restored"), SUPERVISOR)
    check_the_rest(make_clinic, tmp_path / "restored")


def test_its_backup_is_merged(clinic):
    merge(clinic, FROZEN / "clinic.rlbackup", SUPERVISOR)
    check_records(clinic)


def test_its_backup_adds_nothing_to_it(make_clinic, location):
    clinic = make_clinic.open(location)
    merged = merge(clinic, FROZEN / "clinic.rlbackup", SUPERVISOR)
    assert (merged.clients, merged.assessments, merged.discharges, merged.corrections) == (0, 0, 0, 0)
    check_records(clinic)


def test_its_reference_files_are_received_and_predict_as_they_did(clinic):
    for method in ("knn", "weighted", "prototypes"):
        receive_reference(clinic, FROZEN / f"{method}.rlreference", CODES[method])
        reference = current_reference(clinic)
        assert (reference.method, reference.source, len(reference.cases)) == (method, "Main office", 287)
        check_predictions(reference)


def test_an_instrument_file_with_every_key_is_read():
    instrument = load_instrument(FROZEN / "instrument.toml")
    assert (instrument.score_range(instrument.scale), instrument.outcome.follow_up.target) == ((0, 3), 90)
    assert [instrument.item("age").is_present(age) for age in ("74", "74.5")] == [False, True]
    assert instrument.item("walking").read("U") is None


def test_a_run_that_it_kept_of_unchanged_records_is_not_stale(clinic, tmp_path):
    rows = (
        {
            "client_id": f"C{n}",
            "sex": "FMX "[n % 4].strip(),
            "birth_date": f"{1930 + n}-01-01" if n % 7 else "",
            "assessment_date": f"{2019 + n % 2}-06-01" if n % 9 else "",
            "region": "NS"[n % 2],
            "h2a": n % 5,
            "outcome": n % 3 % 2,
        }
        for n in range(40)
    )
    import_cohort(clinic, cohort_in(saved(tmp_path, extract(*rows))), "history.csv")
    study, _ = load_study(clinic, Settings(k=3), quiet)
    assert fingerprint(study).hex() == "aceda22281f7b91207b89f5ae6b48b4d"
