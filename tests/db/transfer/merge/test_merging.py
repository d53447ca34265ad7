import itertools
import zipfile
from dataclasses import replace
from datetime import date

import msgspec
import numpy as np
import pytest

from app.text.clients.conflicts import differences
from app.text.clinic.workstations import changes
from core.errors import UserError
from core.evaluation.evaluating import evaluate
from core.evaluation.settings import Settings
from core.evaluation.study import Study
from core.instruments.instrument import instrument_text
from db import schema
from db.access import accounts
from db.analysis.references import current_reference, publish_default
from db.analysis.runs import run_evaluation
from db.backup.read import BackupLoginError
from db.backup.restore import restore
from db.backup.write import back_up
from db.clinic import ChangedElsewhereError
from db.engine.keys import Login, WrongPasswordError
from db.records.assessments import amendment_of, strike_out
from db.records.clients import edit_client
from db.records.discharges import record_discharge
from db.records.timeline import view_client
from db.transfer.imports import import_cohort
from db.transfer.merge.conflicts import choose_version, list_conflicts
from db.transfer.merge.merging import merge
from db.transfer.withdrawals import past_imports, withdraw_import
from tests.clinics import PASSWORD, SUPERVISOR
from tests.cohorts import answers, cohort_of
from tests.records import actions, client_ids, fill, live_rows, made_up_cohort, rows_of
from tests.visits import new_client, search_clients, sign_draft, visit

CLINICAL = (schema.clients, schema.assessments, schema.discharges)


@pytest.fixture
def send(tmp_path):
    """Merge one clinic's backup into another."""

    def send(source, target, **options):
        (tmp_path / "b").unlink(missing_ok=True)
        return merge(target, back_up(source, tmp_path / "b"), SUPERVISOR, **options)

    return send


@pytest.fixture
def other(make_clinic, tmp_path):
    return make_clinic(name="Workstation", location=tmp_path / "workstation")


@pytest.fixture(params=["imported on both", "merged earlier"])
def sharing(request, clinic, other, send):
    """Both clinics hold client C0, with one assessment and one discharge."""
    bring(other)
    bring(clinic) if request.param == "imported on both" else send(other, clinic)


def bring(clinic, outcome=None):
    import_cohort(clinic, cohort_of([(0, 0, answers(), outcome)], [(0, 9, "home")]), "extract.csv")


def the_client(clinic):
    (client,) = search_clients(clinic, "C0")
    return client


def the_record(clinic):
    (record,) = view_client(clinic, the_client(clinic).id, date.today()).live_records
    return record


def amend(clinic, **changes):
    draft = amendment_of(clinic, the_record(clinic))
    content = msgspec.structs.replace(draft.content, decision="refer", reason="Mistyped", **changes)
    sign_draft(clinic, replace(draft, content=content))


def rename(clinic, name):
    edit_client(clinic, the_client(clinic), replace(the_client(clinic), name=name))


def counts(clinic):
    return [len(live_rows(clinic, table)) for table in CLINICAL]


def test_eight_merged_regions_evaluate_exactly_as_the_one_cohort(make_clinic, clinic, send, tmp_path):
    cohort = made_up_cohort(1_600)
    regions = sorted(set(cohort.assessments.region))
    assert len(regions) == 8
    for region in regions:
        clients = np.unique(cohort.assessments.client[cohort.assessments.region == region])

        def theirs(table, clients=clients):
            table = table.take(np.isin(table.client, clients))
            return replace(table, client=np.searchsorted(clients, table.client))

        tables = {"assessments": theirs(cohort.assessments), "discharges": theirs(cohort.discharges)}
        regional = make_clinic(location=tmp_path / region)
        import_cohort(regional, replace(cohort, clients=cohort.clients.take(clients), **tables), "region.csv")
        send(regional, clinic)
    for settings in (Settings(), Settings(sample=500, repeats=2)):
        merged = run_evaluation(clinic, settings).run
        whole = evaluate(Study.of(cohort, settings, date.today()), clinic.name)
        assert merged.pooled.clients == 1_600
        assert msgspec.structs.replace(merged, created=whole.created, practice=None) == whole


def test_a_preview_tells_what_the_merge_then_does_and_repeating_it_does_nothing(clinic, other, tmp_path):
    visit(other, new_client(other))
    path = back_up(other, tmp_path / "b")
    preview = merge(clinic, path, SUPERVISOR, preview=True)
    assert changes(preview) == "+1 client, +1 assessment, +0 discharges"
    assert (counts(clinic), actions(clinic)) == ([0, 0, 0], ["clinic_created"])
    assert merge(clinic, path, SUPERVISOR) == preview
    before = [rows_of(clinic, table) for table in schema.metadata.sorted_tables]
    assert merge(clinic, path, SUPERVISOR).rows == 0
    assert [rows_of(clinic, table) for table in schema.metadata.sorted_tables] == before


def test_the_order_of_merging_does_not_matter(make_clinic, tmp_path):
    paths = []
    for number, amended in enumerate([None, {"note": "one"}, {"note": "two"}]):
        source = make_clinic(location=tmp_path / f"source-{number}")
        bring(source)
        if amended:
            rename(source, "Example")
            amend(source, **amended)
        paths.append(back_up(source, tmp_path / f"backup-{number}"))
    results = []
    for order in itertools.permutations(paths):
        clinic = make_clinic()
        for path in order:
            merge(clinic, path, SUPERVISOR)
        results.append(([live_rows(clinic, table) for table in CLINICAL], list_conflicts(clinic)))
    assert all(result == results[0] for result in results)
    assert counts(clinic) == [1, 2, 1]
    assert [list(differences(clinic.instrument, conflict)) for conflict in list_conflicts(clinic)] == [
        ["Note"]
    ]


@pytest.mark.usefixtures("sharing")
class TestARecordHeldOnBothSides:
    def test_counts_once(self, clinic, other, send):
        assert changes(send(other, clinic)) == "+0 clients, +0 assessments, +0 discharges"
        assert (counts(clinic), list_conflicts(clinic)) == ([1, 1, 1], [])
        assert the_record(clinic).answers == answers()

    def test_takes_the_correction_made_on_either(self, clinic, other, send):
        amend(other, answers=answers(h2a=3))
        rename(clinic, "Example")
        send(other, clinic)
        assert (counts(clinic), list_conflicts(clinic)) == ([1, 1, 1], [])
        assert (the_client(clinic).name, the_record(clinic).answers) == ("Example", answers(h2a=3))

    def test_stays_struck_out_through_later_merges(self, clinic, other, send):
        send(other, clinic)
        strike_out(clinic, the_record(clinic), "Wrong client")
        send(other, clinic)
        assert counts(clinic) == [1, 0, 1]

    def test_can_be_knowingly_changed_back(self, clinic, other, send):
        rename(clinic, "Example")
        rename(other, "Example")
        rename(other, "")
        send(other, clinic)
        assert counts(clinic)[0] >= 1
        assert "" in {row.name for row in live_rows(clinic, schema.clients)}

    def test_changed_alike_on_both_is_no_conflict(self, clinic, other, send):
        for each in (clinic, other):
            rename(each, "Example")
            amend(each, note="same")
        send(other, clinic)
        assert (counts(clinic), list_conflicts(clinic)) == ([1, 1, 1], [])
        rename(clinic, "Example again")
        send(other, clinic)
        assert [row.name for row in live_rows(clinic, schema.clients)] == ["Example again"]

    def test_changed_differently_awaits_a_choice(self, clinic, other, send):
        amend(clinic, answers=answers(h2a=3))
        amend(other, date="2020-01-05")
        rename(clinic, "Example one")
        rename(other, "Example two")
        assert send(other, clinic).conflicts == 2
        amended, renamed = list_conflicts(clinic)
        assert [list(differences(clinic.instrument, each)) for each in (amended, renamed)] == [
            ["Date", "h2a Bed mobility"],
            ["Name"],
        ]
        for conflict in (amended, renamed):
            choose_version(clinic, conflict, conflict.versions[1])
        with pytest.raises(ChangedElsewhereError):
            choose_version(clinic, renamed, renamed.versions[0])
        send(other, clinic)
        record = the_record(clinic)
        assert (record.client.name, record.date, record.decision) == (
            "Example two",
            date(2020, 1, 5),
            "refer",
        )
        assert record.made == amended.versions[1].made
        assert view_client(clinic, record.client.id, date.today()).records[-1].id == record.id
        assert list_conflicts(clinic) == []

    @pytest.mark.parametrize(("choices", "left"), [((0, 0), 1), ((0, 1), 2)])
    def test_survives_choices_on_both_sides(self, clinic, other, send, choices, left):
        rename(clinic, "Example one")
        rename(other, "Example two")
        send(other, clinic)
        send(clinic, other)
        for each, choice in zip((clinic, other), choices, strict=True):
            (conflict,) = list_conflicts(each)
            choose_version(each, conflict, conflict.versions[choice])
        assert send(other, clinic).conflicts == left - 1
        assert counts(clinic)[0] == left

    def test_keeps_its_client_when_one_side_withdraws_and_the_other_assesses(self, clinic, other, send):
        withdraw_import(clinic, past_imports(clinic)[0])
        visit(other, the_client(other))
        send(other, clinic)
        assert client_ids(clinic) == ["C0"]


@pytest.mark.parametrize("which", [0, 1])
def test_withdrawing_one_of_two_imports_of_a_file_leaves_it_once(clinic, other, send, which):
    bring(clinic)
    bring(other)
    send(other, clinic)
    withdraw_import(clinic, past_imports(clinic)[which])
    assert counts(clinic) == [1, 1, 1]
    withdraw_import(clinic, past_imports(clinic)[1 - which])
    assert counts(clinic) == [0, 0, 0]


@pytest.mark.parametrize(("ours", "theirs", "left"), [(None, 1, [1]), (0, None, [0]), (0, 1, [0, 1])])
def test_a_known_outcome_beats_an_unknown_one_but_not_its_opposite(clinic, other, send, ours, theirs, left):
    bring(clinic, ours)
    bring(other, theirs)
    assert send(other, clinic).conflicts == len(left) - 1
    assert sorted(row.outcome for row in live_rows(clinic, schema.assessments)) == left


def test_one_client_entered_twice_is_one_client_and_namesakes_of_an_id_are_two(clinic, other, send):
    for each, name, disposition in ((clinic, "Example one", "home"), (other, "Example two", "other")):
        record_discharge(each, new_client(each, "1", "Example").id, date(2020, 1, 1), disposition)
        new_client(each, "2", name)
    merged = send(other, clinic)
    assert (client_ids(clinic), merged.shared_ids) == (["1", "2", "2"], 1)
    assert [list(differences(clinic.instrument, conflict)) for conflict in list_conflicts(clinic)] == [
        ["Disposition"]
    ]


@pytest.mark.parametrize("restored_copy", [False, True])
def test_a_merge_brings_no_account_and_no_publication(
    unproven, make_clinic, clinic, other, send, tmp_path, restored_copy
):
    if restored_copy:
        restore(back_up(clinic, tmp_path / "b"), str(tmp_path / "copy"), SUPERVISOR)
        other = make_clinic.open(tmp_path / "copy")
    accounts.add_account(other, "User C", "supervisor", PASSWORD)
    fill(other)
    publish_default(other)
    send(other, clinic)
    assert current_reference(clinic) is None
    assert [account.id for account in accounts.list_accounts(clinic)] == [clinic.user.id]
    assert "User C" in {row.name for row in rows_of(clinic, schema.users)}
    with pytest.raises(WrongPasswordError):
        make_clinic.open(clinic, Login("User C", PASSWORD))


def test_what_cannot_be_mixed_is_refused(make_clinic, clinic, send, tmp_path):
    def instrument(old, new):
        assert old in instrument_text()
        (tmp_path / "changed.toml").write_text(instrument_text().replace(old, new), encoding="utf-8")
        return tmp_path / "changed.toml"

    with pytest.raises(UserError, match="never mix"):
        send(make_clinic(synthetic=True), clinic)
    with pytest.raises(UserError, match="misread"):
        send(make_clinic(instrument('0 = "No", 1 = "Yes"', '0 = "Yes", 1 = "No"')), clinic)
    with pytest.raises(BackupLoginError):
        merge(clinic, tmp_path / "b", Login(SUPERVISOR.name, "not the password"))
    assert send(make_clinic(instrument("Bed mobility", "Moving in bed")), clinic).rows


def test_a_backup_that_was_altered_and_packed_again_is_refused(clinic, other, tmp_path):
    """Its ZIP is sound, and a merge has no need to read the page that was altered."""

    def members():
        with zipfile.ZipFile(back_up(other, tmp_path / "b")) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def merged(members):
        with zipfile.ZipFile(tmp_path / "repacked", "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return merge(clinic, tmp_path / "repacked", SUPERVISOR)

    earlier = members()
    new_client(other)
    whole = members()
    database = whole["clinic.db"]
    for altered in (
        whole | {"clinic.db": database[:-100] + bytes(8) + database[-92:]},
        whole | {"clinic.db": earlier["clinic.db"]},
        whole | {"seal": whole["seal"][:-1]},
        whole | {"seal": b"?"},
        {name: content for name, content in whole.items() if name != "seal"},
    ):
        with pytest.raises(UserError, match="damaged"):
            merged(altered)
    assert actions(clinic) == ["clinic_created"]
    assert merged(whole).clients == 1
