"""The Data tab and the import dialog, used as a supervisor would."""

import os

import pytest
from PySide6.QtWidgets import QComboBox, QFileDialog, QTableView, QTabWidget

from app.gui.screens.exchange.importing import ImportDialog
from app.gui.screens.exchange.tab import DataTab
from tests.extracts import bring_in, cohort_in, column, contents, extract, held, matched, saved
from tests.screens import click, named, open_dialog, pick_file, settle, text_of, unnamed_inputs


@pytest.fixture
def panel(qtbot, workspace):
    qtbot.addWidget(widget := DataTab(workspace))
    widget.show()
    settle()
    return widget


def begin(panel, path):
    click(panel, "Import a file…")
    pick_file(panel, path)
    return open_dialog(panel)


def choose(dialog, heading, name, option):
    table = named(dialog, "Columns of the file", QTableView)
    table.selectRow([row.name for row in table.rows].index(heading))
    settle()
    box = named(dialog, name, QComboBox)
    assert box.findText(option) >= 0
    box.setCurrentIndex(box.findText(option))
    settle()


def local_extract(folder, client):
    row = {"Site": "North", "assessment_date": "03/05/2011", "h2a": "Indep", "h2b": "Indep"}
    return saved(folder, extract(*(row | {"client_id": f"{client}{n}", "outcome": n} for n in "12")))


def test_matches_and_codes_are_corrected_once(panel, clinic, tmp_path):
    dialog = begin(panel, local_extract(tmp_path, "A"))
    assert "could be read in more than one order" in text_of(dialog)
    assert not dialog.confirm.isEnabled()
    choose(dialog, "Site", "Read as", "Region")
    choose(dialog, "assessment_date", "Order of dates", "day, month, year")
    choose(dialog, "outcome", "Meaning of 2", "Positive")
    assert "coded in its own way" in text_of(dialog)
    choose(dialog, "outcome", "Meaning of 1", "Negative")
    assert "2 rows are wrong" in text_of(dialog)
    choose(dialog, "h2a", "Meaning of Indep", "0 Independent")
    choose(dialog, "h2a", "Meaning of Indep", "1 Set-up help")
    assert "will add 2 new clients, 2 assessments" in text_of(dialog)
    assert unnamed_inputs(dialog) == []
    assert not len(held(clinic).clients)
    click(dialog, "Import")
    assert "Added 2 new clients" in text_of(open_dialog(panel))
    found = [(row[0], str(row[1]), row[2], row[4]) for row in contents(held(clinic))["assessments"]]
    assert found == [("A1", "2011-05-03", "North", 0), ("A2", "2011-05-03", "North", 1)]
    assert column(held(clinic), "h2b") == ["1", "1"]

    dialog = begin(panel, local_extract(tmp_path, "B"))
    choose(dialog, "assessment_date", "Order of dates", "day, month, year")
    assert dialog.confirm.isEnabled()
    click(dialog, "Forget my matches")
    assert not dialog.confirm.isEnabled()


def test_the_dialog_opens_at_a_question_before_a_wrong_value(panel, tmp_path):
    dialog = begin(panel, saved(tmp_path, extract({"h2a": "7", "h7c": "1"}, {"h7c": "2"})))
    assert named(dialog, "Columns of the file", QTableView).current().name == "h7c"


def test_wrong_rows_are_listed_saved_and_left_out_only_on_request(panel, clinic, tmp_path):
    bring_in(clinic, tmp_path, {"client_id": "A"})
    rows = [{"client_id": "A"}, {"client_id": "B", "h3": ""}, {"client_id": "C", "h2a": "7"}]
    dialog = begin(panel, saved(tmp_path, extract(*rows)))
    assert "1\nNew assessments\n1\nAlready present\n1\nIncomplete\n1\nWrong rows" in text_of(dialog)
    dialog.findChild(QTabWidget).setCurrentIndex(2)
    assert named(dialog, "Problems", QTableView).sheet().rows[0][:3] == ["4", "h2a", "7"]
    click(dialog, "Save problem rows…")
    pick_file(dialog, tmp_path / "wrong.csv")
    assert matched(tmp_path / "wrong.csv").grid.row(0)[2] == "C"
    assert not dialog.confirm.isEnabled()
    click(dialog, "Leave out the wrong rows")
    click(dialog, "Import")
    assert sorted(held(clinic).clients.client_id) == ["A", "B"]


@pytest.mark.skipif(os.name == "nt", reason="making a link takes an administrator")
def test_the_problem_rows_never_replace_the_extract_under_another_name(panel, tmp_path):
    path = saved(tmp_path, extract({"client_id": "A"}, {"client_id": "B", "h2a": "7"}))
    (tmp_path / "link").symlink_to(tmp_path)
    dialog, before = begin(panel, path), path.read_bytes()
    click(dialog, "Save problem rows…")
    open_dialog(dialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    pick_file(dialog, tmp_path / "link" / path.name)
    assert path.read_bytes() == before
    assert "Choose another name" in text_of(dialog)


@pytest.mark.parametrize(
    ("content", "cause"), [("", "is empty"), (extract({"synthetic": "yes"}), "never go into a real clinic")]
)
def test_a_file_that_will_not_do_says_why(panel, tmp_path, content, cause):
    dialog = begin(panel, saved(tmp_path, content))
    assert "cannot be imported" in text_of(dialog)
    assert cause in text_of(dialog)


def test_withdrawing(panel, workspace, tmp_path):
    bring_in(workspace.clinic, tmp_path, {"client_id": "A"})
    workspace.records_changed.emit()
    settle()
    table = named(panel, "Past imports", QTableView)
    table.selectRow(0)
    click(panel, "Withdraw…")
    click(open_dialog(panel), "Withdraw")
    assert not len(held(workspace.clinic).clients)
    assert table.sheet().rows[0][-1] == "Withdrawn"
    assert "The import is withdrawn." in text_of(panel)


def test_an_identified_export_is_a_separate_choice(panel, clinic, tmp_path):
    bring_in(clinic, tmp_path, {"client_id": "A", "name": "Test A"})
    click(panel, "Export de-identified…")
    pick_file(panel, tmp_path / "plain.csv")
    click(panel, "Export identified…")
    click(open_dialog(panel), "Choose a file…")
    pick_file(panel, tmp_path / "named.xlsx")
    assert [cohort_in(tmp_path / name).clients.name[0] for name in ("plain.csv", "named.xlsx")] == [
        "",
        "Test A",
    ]


def test_the_template(panel, tmp_path):
    click(panel, "Save a blank template…")
    pick_file(panel, tmp_path / "blank")
    assert matched(tmp_path / "blank.xlsx").grid.sheets == ["Cohort", "Guide"]


def test_an_encoding_and_a_likely_column_are_settled_in_the_dialog(panel, workspace, clinic, tmp_path):
    content = extract({"client_id": "A", "name": "Test Aimée", "Centre": "7"}).encode("mac_roman")
    dialog = begin(panel, saved(tmp_path, content))
    encoding = named(dialog, "Encoding", QComboBox)
    encoding.setCurrentIndex(encoding.findText("Aimée (Mac)"))
    settle()
    assert not dialog.confirm.isEnabled()
    choose(dialog, "Centre", "Read as", "Ignored")
    click(dialog, "Import")
    assert held(clinic).clients.name.tolist() == ["Test Aimée"]

    dialog = ImportDialog(panel, workspace, saved(tmp_path, content.replace(b"A,", b"B,")))
    dialog.open()
    settle()
    assert (dialog.confirm.isEnabled(), "Read the text as macintosh." in text_of(dialog)) == (True, True)
    click(dialog, "Forget my matches")
    assert "accents are in doubt" in text_of(dialog)
