"""After a day's work dated centuries ahead."""

from datetime import datetime

from db.analysis.references import publish_default
from db.analysis.runs import past_runs
from db.backup.write import back_up
from db.records.clients import Details, edit_client
from db.rights.copies import copies_of
from db.transfer.exports import export_cohort
from tests.records import fill
from tests.visits import new_client


class Ahead(datetime):
    @classmethod
    def now(cls, zone=None):
        return datetime.now(zone).replace(year=2400)


def test_the_evaluation_of_that_day_does_not_stay_the_latest(clinic, monkeypatch, unproven):
    fill(clinic)
    with monkeypatch.context() as patch:
        patch.setattr("db.clinic.datetime", Ahead)
        publish_default(clinic)
    publish_default(clinic)
    assert [run.made.at.year == 2400 for run in past_runs(clinic)] == [False, True]


def test_an_erasure_names_the_later_copies_of_a_client_entered_that_day(clinic, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr("db.clinic.datetime", Ahead)
        client = new_client(clinic, name="Misspelt")
    edit_client(clinic, client, Details("1", "Corrected", None, "", "North"))
    export_cohort(clinic, tmp_path / "all.csv", identified=True)
    saved = back_up(clinic)
    copies = copies_of(clinic, client.id)
    assert copies.client.name == "Corrected"
    assert [each.action for each in copies.sent] == ["exported_identified"]
    assert [backup.path for backup, _ in copies.backups] == [saved]
