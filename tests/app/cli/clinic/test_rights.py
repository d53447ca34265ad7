import io
import json
import sys
from datetime import date, datetime, timedelta

import pytest
from msgspec.structs import replace

from db import schema
from db.backup.write import back_up, back_up_daily
from db.records.corrections import move_record
from db.records.drafts import Draft
from db.records.timeline import view_client
from db.rights.copies import _prunings
from db.transfer.reference_file import send_reference
from tests.clinics import CLINICIAN, SUPERVISOR
from tests.extracts import cohort_in
from tests.marked import ID, NAME, NOTE, mark_everywhere, traces
from tests.pdfs import pdf_text
from tests.records import actions, client_ids
from tests.visits import complete_draft, new_client, sign_draft

pytestmark = pytest.mark.usefixtures("unproven")


@pytest.fixture
def database():
    return "sqlite"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_copy_holds_their_whole_record_and_nobody_elses(cli, make_clinic, clinic, clinician, tmp_path):
    view_client(clinician, mark_everywhere(clinic).id, date.today())

    def copy(kind, login=SUPERVISOR):
        path = tmp_path / f"copy.{kind}"
        return cli("export", path, "--client", ID, *make_clinic.options(clinic, login))[0], path

    assert (copy("json", CLINICIAN)[0], (tmp_path / "copy.json").exists()) == (1, False)
    record = json.loads(text := copy("json")[1].read_text())
    assert [each["state"].split(" by ")[0] for each in record["assessments"]] == [
        *("Superseded", "Imported"),  # the second file added to the note
        *("Superseded", "Signed", "Struck out", "Signed", "Signed", "Unsigned draft"),
    ]
    assert [each["code"] for each in record["answers"] if each["item"] == "h2g"] == [*"0012345", ""]
    assert {each["name"] for each in record["details"]} == {NAME, f"{NAME}-Married"}
    assert [len(record[part]) for part in ("discharges", "referrals")] == [2, 1]
    seen = [(each["who"], each["what"]) for each in record["access"]]
    assert seen[0] == (SUPERVISOR.name, "Imported a file")
    assert seen[-2:] == [
        (CLINICIAN.name, "Viewed a client"),
        (SUPERVISOR.name, "Made a copy of a client's record"),
    ]
    assert not any(other in text for other in ("Near By", "Wrong Client", "N-1", "|"))

    assert cohort_in(copy("csv")[1]).clients.client_id.tolist() == [ID]
    assert copy("xlsx")[0] == 0
    code, pdf = copy("pdf")
    assert (code, actions(clinic).count("record_copied")) == (0, 4)
    printed = pdf_text(pdf)
    assert all(part in printed for part in (NAME, NOTE, CLINICIAN.name, "Viewed a client", "Unanswered"))


def test_a_record_that_was_moved_away_is_not_in_the_first_clients_copy(cli, make_clinic, clinic, tmp_path):
    wrong = new_client(clinic, "W-1")
    draft = complete_draft(wrong)
    first = sign_draft(clinic, draft)
    amendment = Draft(wrong, replace(draft.content, amends=first.id, reason="Typing", note=NOTE))
    move_record(clinic, sign_draft(clinic, amendment), new_client(clinic, ID, NAME), f"It is {NAME}'s")
    cli("export", path := tmp_path / "copy.json", "--client", "W-1", *make_clinic.options(clinic))
    assert json.loads(path.read_text())["assessments"] == []
    assert "Zz" not in path.read_text()


def test_the_copy_knows_every_table_about_a_client():
    """A new one needs a place in `db.rights.whole_record`, unless it only repeats the others."""
    copied = (
        "audit clients assessments given_outcomes discharges referrals assignments mergers opt_outs drafts"
    )
    tables = {table.name for table in schema.metadata.sorted_tables if "client" in table.c}
    assert tables == {*copied.split(), "caseload"}


def test_erase_asks_first_and_says_which_copies_are_left(cli, make_clinic, clinic, tmp_path, monkeypatch):
    earlier = back_up(clinic, tmp_path / "before-them.rlbackup")
    mark_everywhere(clinic)
    back_up_daily(clinic)
    kept, carried = back_up(clinic), back_up(clinic, tmp_path / "carried.rlbackup")
    send_reference(clinic, tmp_path / "sent.rlreference")
    command = "erase", ID, "--reason", "At their request", *make_clinic.options(clinic)

    assert "give --yes" in cli(*command)[2]
    monkeypatch.setattr(sys, "stdin", Terminal("yes\n"))
    code, _, said = cli(*command)
    assert (code, "7 assessments and 2 discharges" in said, ID in client_ids(clinic)) == (1, True, True)

    monkeypatch.setattr(sys, "stdin", Terminal(f"{ID}\n"))
    code, left, _ = cli(*command)
    assert (code, traces(clinic)) == (0, set())
    lines = left.splitlines()
    assert [line for line in lines if "-daily-" in line and "until about 20" in line]
    assert f"  {kept}: until you delete it." in lines
    assert all(name in left for name in (carried.name, "sent.rlreference"))
    assert earlier.name not in left
    assert "No client has the id" in cli(*command, "--yes")[2]


def test_a_clinician_cannot_erase(cli, make_clinic, clinic, clinician):
    new_client(clinic, ID)
    code, _, said = cli("erase", ID, "--reason", "x", "--yes", *make_clinic.options(clinic, CLINICIAN))
    assert (code, "Only a supervisor" in said, client_ids(clinic)) == (1, True, [ID])


def test_a_daily_backup_goes_when_its_last_tier_lets_go_of_it():
    """Seven days, five weeks, twelve months and three years are kept."""
    days = [(datetime(2025, 12, 31, 12) - timedelta(n)).astimezone() for n in (0, 1, 3, 31)]
    ends = _prunings(days, now=days[0])
    assert [str(ends[day]) for day in days] == ["2028-01-01", "2026-01-06", "2026-01-26", "2026-11-01"]
