import csv
import io
import json
from dataclasses import replace
from datetime import date
from fractions import Fraction

import pytest
from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QStyleOptionComboBox, QTabBar, QWidget

from app.gui.screens.evaluation.fit_notice import FitNotice
from app.gui.screens.evaluation.publishing import offer_first_reference
from app.gui.screens.evaluation.results import Results
from app.gui.screens.evaluation.screen import EvaluationScreen
from app.gui.workspace import Workspace
from app.text.evaluation import pages
from core.errors import CancelledError
from core.evaluation.settings import Settings
from core.stats.measured import MeasuredTest
from db.analysis.references import current_reference, publish_default
from db.analysis.runs import open_run, past_runs, run_evaluation
from db.transfer.imports import import_cohort
from tests.evaluations import AWKWARD, add_history, falling_cohort
from tests.screens import named, open_dialog, pick_file, settle, text_of, unnamed_inputs
from tests.visits import new_client, visit


@pytest.fixture
def open_screen(qtbot, workspace):
    def make(workspace=workspace):
        workspace.reload_reference()
        screen = EvaluationScreen(workspace)
        qtbot.addWidget(screen)
        screen.resize(1200, 735)
        screen.show()
        settle()
        return screen

    return make


@pytest.fixture
def screen(open_screen, clinic):
    add_history(clinic, 500)
    publish_default(clinic)
    return open_screen()


def press(parent, name):
    named(parent, name).click()
    settle()


def choose(parent, name, text):
    named(parent, name).setCurrentText(text)


def go_to(screen, page):
    screen.findChild(QTabBar).setCurrentIndex(list(pages.Question).index(page.question))
    settle()
    if screen.findChild(Results).page is not page:
        press(screen, page.title)


def latest(clinic):
    return open_run(clinic, past_runs(clinic)[0].id).run


def main_table(screen, page=pages.REGIONS):
    go_to(screen, page)
    return named(screen, "Error rates and likelihood ratios, with 95% intervals")


def test_a_clinician_is_told_calmly(open_screen, clinician):
    assert "Evaluation is for supervisors" in text_of(open_screen(Workspace(clinician)))


def test_an_empty_clinic_is_led_to_import_and_then_to_run(qtbot, open_screen, workspace, clinic):
    screen = open_screen()
    with qtbot.waitSignal(workspace.show_import):
        press(screen, "Import history…")
    press(screen, "Run")
    assert "20 more clients" in text_of(screen)
    add_history(clinic, 300)
    workspace.records_changed.emit()
    settle()
    assert "No evaluation yet" in text_of(screen)
    press(screen, "Run")
    go_to(screen, pages.FINDINGS)
    assert "300 in 8 regions" in text_of(screen)


def test_the_first_import_offers_to_publish_and_later_ones_do_not(qtbot, workspace, clinic):
    parent = QWidget()
    qtbot.addWidget(parent)
    add_history(clinic, 300)
    offer_first_reference(parent, workspace)
    settle()
    press(open_dialog(parent), "Publish")
    assert len(workspace.reference.cases) == 300
    offer_first_reference(parent, workspace)
    settle()
    assert "Start predicting" not in text_of(parent)


def test_a_cell_opens_its_matrix_and_goes_to_the_calculator(qtbot, screen, workspace, clinic):
    table, region = main_table(screen), latest(clinic).tables["region"][1]
    for column, method in ((2, "cap"), (3, "knn")):
        cell = table.visualRect(table.model().index(2, column))
        qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=cell.center())
        counts = region.confusion(method)
        assert f"{method.upper()} · {region.label}" in text_of(screen)
        assert f"\n{counts.tp}\n{counts.fp}\n{counts.tp + counts.fp}\n{counts.fn}\n{counts.tn}\n" in text_of(
            screen
        )
    with qtbot.waitSignal(workspace.show_calculator) as handed:
        press(screen, "This method")
    assert handed.args == [MeasuredTest(f"KNN in {region.label}", counts)]


def test_a_table_copies_as_numbers_and_its_grouping_outlasts_a_run(screen, clinic):
    main_table(screen, pages.GROUPS)
    choose(screen, "Group by", "Year")
    choose(screen, "Group by", "Sex")
    press(screen, "Run")
    press(screen, "Copy")
    rows = list(csv.DictReader(io.StringIO(QApplication.clipboard().text()), delimiter="\t"))
    assert [row["sex"] for row in rows] == ["All clients", "Female", "Male"]
    counts = latest(clinic).tables["sex"][1].confusion("knn")
    assert float(rows[2]["knn_fp_rate"]) == counts.fp / (counts.fp + counts.tn)


def test_numbers_are_stale_at_once_and_cannot_be_published(screen, workspace):
    def stale():
        return "Stale" in text_of(screen), not named(screen, "Publish…").isEnabled()

    assert stale() == (False, False)
    for text, expected in (("5", True), ("x", True), ("20", False)):
        named(screen, "K").setText(text)
        assert stale() == (expected, expected)
    workspace.records_changed.emit()
    assert stale() == (True, True)
    press(screen, "Run")
    assert stale() == (False, False)


def test_every_setting_reaches_the_run_and_comes_back_with_it(screen, open_screen, clinic):
    choose(screen, "Threshold", "From costs")
    choose(screen, "Train on", "Paper protocol")
    typed = {
        "K": "9",
        "FP cost": "1",
        "FN cost": "2,5",
        "From": "2021-06-01",
        "Sample": "90",
        "Repeats": "3",
        "Seed": "4",
    }
    for name, text in typed.items():
        named(screen, name).setText(text)
    press(screen, "Run")
    used = latest(clinic).settings
    assert (used.k, used.threshold, str(used.start)) == (9, Fraction(2, 7), "2021-06-01")
    assert (used.sample, used.repeats, used.seed) == (90, 3, 4)
    press(screen, "Publish…")
    assert "paper protocol measures samples" in text_of(open_dialog(screen))

    again = open_screen()
    assert {name: named(again, name).text() for name in typed} == typed | {"FN cost": "2.5"}
    assert "Stale" not in text_of(again)


def test_a_past_run_reopens_unchanged_and_is_marked_if_the_cases_have_changed(screen, clinic):
    before = main_table(screen).sheet()
    add_history(clinic, 100, seed=2)
    press(screen, "Run")
    assert main_table(screen).sheet() != before
    runs = named(screen, "Past runs")
    runs.setCurrentIndex(1)
    runs.activated.emit(1)
    settle()
    assert main_table(screen).sheet() == before
    assert "records have changed" in text_of(screen)


def test_a_past_runs_title_is_cut_between_words_whatever_they_are(screen):
    runs, shown = named(screen, "Past runs"), QStyleOptionComboBox()
    runs.setItemText(runs.currentIndex(), "12,345 " * 40)
    runs.initStyleOption(shown)
    *words, end = shown.currentText.split()
    assert (set(words), end) == ({"12,345"}, "…")
    assert runs.width() / 2 < runs.fontMetrics().horizontalAdvance(shown.currentText) < runs.width()


def test_a_past_run_is_still_marked_if_a_new_one_cut_its_check_short(screen, clinic, monkeypatch):
    add_history(clinic, 100, seed=2)
    bench = screen._workbench
    monkeypatch.setattr("app.gui.screens.evaluation.screen.run_evaluation", lambda *given: cancel())
    bench._opened(open_run(clinic, past_runs(clinic)[0].id))
    press(screen, "Run")
    assert "records have changed" in text_of(screen)


def cancel():
    raise CancelledError


def test_cancel_keeps_the_last_run(screen, clinic):
    choose(screen, "Train on", "Paper protocol")
    named(screen, "Repeats").setText("200")
    named(screen, "Run").click()
    assert "Evaluating" in text_of(screen)
    press(screen, "Cancel")
    assert (len(past_runs(clinic)), "Stale" in text_of(screen)) == (1, True)


def test_one_region_is_offered_cross_validation(open_screen, clinic):
    add_history(clinic, 200, region="North")
    screen = open_screen()
    press(screen, "Run")
    assert "no other regions to predict it from" in text_of(screen)
    press(screen, "Cross-validate instead")
    go_to(screen, pages.FINDINGS)
    assert "Each of 10 random folds" in text_of(screen)


def test_publishing_compares_first_and_can_be_undone(screen, workspace, clinic):
    choose(screen, "Threshold", "Typed")
    named(screen, "At least, %").setText("40")
    press(screen, "Run")
    press(screen, "Publish…")
    dialog = open_dialog(screen)
    assert ["Threshold", "26.6%", "40.0%"] in named(dialog, "References compared").sheet().rows
    assert "0 to positive" in text_of(dialog)
    assert current_reference(clinic).number == 1
    press(dialog, "Publish")
    assert (workspace.reference.number, workspace.reference.threshold) == (2, Fraction(2, 5))
    assert "Reference 2 is in use" in text_of(screen)

    go_to(screen, pages.REFERENCES)
    named(screen, "Published references").selectRow(1)
    press(screen, "Go back to it…")
    press(open_dialog(screen), "Go back")
    assert workspace.reference.number == 1
    press(screen, "Open its evaluation")
    assert named(screen, "Threshold").currentText() == "Base rate"


def test_another_method_can_be_published(open_screen, workspace, clinic):
    add_history(clinic, 400)
    run_evaluation(clinic, Settings(methods=("cap", "knn", "prototypes", "rule"), folds=2))
    screen = open_screen()
    go_to(screen, pages.LEARNED)
    assert "profile" in text_of(screen)
    press(screen, "Publish…")
    dialog = open_dialog(screen)
    assert named(dialog, "Method").count() == 2
    choose(dialog, "Method", "Prototypes")
    settle()
    press(dialog, "Publish")
    assert workspace.reference.voter.learned == latest(clinic).learned["prototypes"]


def test_reports_are_saved(screen, tmp_path):
    for name, start in (("a.pdf", b"%PDF"), ("a.xlsx", b"PK"), ("a.csv", b"region,method"), ("a.json", b"{")):
        press(screen, "Save report…")
        pick_file(screen, tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert "k-curve" in json.loads((tmp_path / "a.json").read_text(encoding="utf-8"))


def test_in_practice_follows_the_records(screen, workspace, clinic):
    go_to(screen, pages.PRACTICE)
    assert "No assessment has been signed" in text_of(screen)
    client = new_client(clinic, "1")
    visit(clinic, client, 400, h2a=6)
    visit(clinic, client, 35)
    workspace.records_changed.emit()
    settle()
    assert "known for 1 of 2 signed assessments. That is too few" in text_of(screen)
    table = named(screen, "How signed assessments turned out")
    assert table.rows[0][1] == 1
    press(screen, "Only closed follow-up windows")
    assert table.rows[0][1] == 0


@pytest.mark.parametrize("name", ["nobody did well", "a region each", "one to learn from"])
def test_every_page_draws_and_every_input_has_a_name(open_screen, clinic, name):
    columns, settings = AWKWARD[name]
    add_history(clinic, 60, **columns)
    run_evaluation(clinic, Settings(**settings))
    screen = open_screen()
    for page in screen.findChild(Results).available:
        go_to(screen, page)
        screen.grab()  # which paints it
        assert screen.size().toTuple() == (1200, 735)
        assert unnamed_inputs(screen) == []


def test_a_pair_of_methods_is_dropped_for_a_run_that_has_them_the_other_way_round(open_screen, clinic):
    add_history(clinic, 200)
    run_evaluation(clinic, Settings(methods=("cap", "knn", "logistic", "weighted"), folds=2))
    screen = open_screen()
    go_to(screen, pages.PAIRED)
    choose(screen, "Methods to compare", "Logistic and Weighted KNN")
    press(screen, "Run")
    assert "Paired tests of CAP against KNN" in text_of(screen)


def test_a_capacity_is_published_at_the_threshold_that_it_gave(screen, workspace, clinic):
    choose(screen, "Threshold", "By capacity")
    named(screen, "Can treat, %").setText("15")
    press(screen, "Run")
    go_to(screen, pages.CAPACITY)
    assert "for a capacity of 15.0%. It refers 15 in 100" in text_of(screen)
    press(screen, "Publish…")
    press(open_dialog(screen), "Publish")
    assert workspace.reference.threshold == latest(clinic).threshold > Fraction(1, 2)


def test_later_years_are_tested_and_not_published(screen, clinic):
    choose(screen, "Hold out", "Later years")
    named(screen, "Test from").setText("2022-06-01")
    press(screen, "Run")
    assert latest(clinic).dates[0] >= date(2022, 6, 1)
    press(screen, "Publish…")
    assert "learns from earlier clients only" in text_of(open_dialog(screen))


def test_a_supervisor_is_told_of_a_stale_reference_and_the_run_on_offer_mends_it(
    qtbot, monkeypatch, open_window, clinic, clinician
):
    monkeypatch.setattr("app.gui.screens.evaluation.fit_notice._AFTER", 0)
    import_cohort(clinic, replace(falling_cohort(), synthetic=False), "history.csv")
    publish_default(clinic)
    assert "no longer fits" not in text_of(open_window(clinician))
    window = open_window(clinic)
    qtbot.waitUntil(window.findChild(FitNotice).isVisible)
    assert "Reference 1 no longer fits" in text_of(window)
    press(window, "Evaluate them")
    assert [row.label for row in latest(clinic).tables["year"]] == ["2022", "2023"]
    press(window, "Publish…")
    press(open_dialog(window), "Publish")
    settle()
    assert (window.workspace.reference.number, "no longer fits" in text_of(window)) == (2, False)


def test_a_rule_named_with_brackets_keeps_its_name_in_a_verdict(qtbot, screen, clinic):
    run = latest(clinic)
    rule = structs.replace(run.instrument.protocol, name="CAP (v2); local")
    run = structs.replace(run, instrument=structs.replace(run.instrument, protocol=rule))
    cap_better = structs.replace(run.pooled, positive=(20, 40, 10, 30), negative=(120, 10, 40, 30))
    screen.findChild(Results).show_run(structs.replace(run, pooled=cap_better))
    verdict = main_table(screen).source.columns[-1]
    assert verdict.text(main_table(screen).rows[0]) == "CAP (v2); local more informative"
