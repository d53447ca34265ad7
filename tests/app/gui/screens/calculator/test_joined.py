"""The calculator with a clinic: figures handed over, saved scenarios, and the printout."""

import re
import unicodedata
from dataclasses import astuple
from fractions import Fraction

import pytest
from PySide6.QtWidgets import QApplication, QLineEdit, QTableView

from app.gui.workspace import Workspace
from app.text.calculator.scenario import TOPICS
from core.stats.confusion import Confusion
from core.stats.measured import ClientEstimate, JointCounts, MeasuredPair, MeasuredTest
from db.access.accounts import add_account
from db.analysis.references import publish_default
from tests.clinics import CLINICIAN
from tests.evaluations import add_history
from tests.pdfs import pdf_text
from tests.screens import named, open_dialog, pick_file, settle, text_of


@pytest.fixture
def synthetic(make_clinic):
    return make_clinic(synthetic=True)


@pytest.fixture
def published(make_clinic, synthetic):
    """A clinician's workspace, in a synthetic clinic with a reference."""
    add_history(synthetic, 600)
    publish_default(synthetic)
    add_account(synthetic, CLINICIAN.name, "clinician", CLINICIAN.password)
    workspace = Workspace(make_clinic.open(synthetic, CLINICIAN))
    workspace.reload_reference()
    settle()
    return workspace


def test_a_clients_estimate_is_never_multiplied(make_user, published):
    user = make_user(published)
    user.press("Decide whether to test ›")
    user.screen.receive(ClientEstimate(14, 34, published.reference.threshold))
    assert user.field("State 1 probability").text() == "14 of 34"
    assert "= 41.2%" in text_of(user.screen)
    assert "With “Outcome met” at 41.2%, the best action is “Refer”" in user.text
    assert "Test first?" not in user.text
    odds_against = 1 / published.reference.threshold - 1
    assert user.field("Action 2, state 1 disutility").text() == f"{float(odds_against):.1f}".removesuffix(
        ".0"
    )


def test_the_next_client_meets_the_same_disutilities(make_user, published):
    user = make_user(published)
    user.screen.receive(ClientEstimate(14, 34, published.reference.threshold))
    assert "times as bad as a needless one" in user.text
    user.type({"Action 1, state 2 disutility": "1", "Action 2, state 1 disutility": "1"})
    user.screen.receive(ClientEstimate(9, 20, published.reference.threshold))
    assert (user.figure("Best action"), user.figure("It flips at")) == ("Do not refer", "50.0%")
    assert "From an assessment: 9 of 20" in user.text
    assert "threshold" not in user.text
    user.type({"State 1 probability": "60"})
    assert "Changed from an assessment: 9 of 20" in user.text


def test_a_regions_record(user):
    user.screen.receive(MeasuredTest("KNN in North", Confusion(30, 20, 10, 140)))
    assert (user.figure("PPV"), user.figure("LR+")) == ("60.0%", "6")
    assert "From KNN in North" in user.copy()
    assert user.text.count("K nearest neighbours") == user.copy().count("K nearest neighbours") == 1
    assert "ynthetic" not in user.copy()
    user.screen.receive(MeasuredTest("KNN in South", Confusion(0, 2, 0, 8)))
    assert "not defined, because the counts hold no cases" in user.text


def test_two_methods_use_their_joint_table(user):
    user.screen.receive(
        MeasuredPair("North", ("CAP", "KNN"), JointCounts(30, 5, 10, 5), JointCounts(20, 15, 10, 105))
    )
    figures = ("Both positive", "Only CAP positive", "Only KNN positive", "Both negative")
    assert [user.figure(name) for name in figures] == ["60.0%", "25.0%", "50.0%", "4.5%"]


def test_a_clinician_is_offered_the_clinics_own_figures(make_user, published):
    user, reference = make_user(published), published.reference
    user.pick("This clinic", "CAP and KNN together")
    well, not_well = (astuple(each)[0] for each in reference.joint)
    assert user.figure("Both positive") == f"{well / (well + not_well):.1%}"
    user.tab("Cutting scores")
    user.choose("Scores", "This clinic's estimates")
    user.type({"Cut": "0"})
    assert re.search(r"Of 100 people it calls 100 positive. Of the (\d+) .* finds \1 and misses 0", user.text)
    assert (
        user.figure("PPV") == f"{reference.accuracy['knn'].positives / reference.accuracy['knn'].total:.1%}"
    )


def test_a_newly_published_reference_replaces_the_estimates(make_user, published, synthetic):
    user = make_user(published)
    user.pick("This clinic", "Cutting the KNN estimates")
    add_history(synthetic, 600, seed=2)
    publish_default(synthetic, lambda share: None)
    published.reload_reference()
    settle()
    assert user.screen.page.scenario.scores.positive == published.reference.scores.positive


def test_synthetic_figures_say_so_wherever_they_go(make_user, published):
    user = make_user(published)
    assert "Synthetic" not in user.text
    for item in user.menu("This clinic"):
        user.pick("This clinic", item)
        assert "Synthetic data" in user.text
        assert "Synthetic data" in user.copy()
        user.screen.page.tables[0].table.copy()
        assert "\tsynthetic" in QApplication.clipboard().text()
    for link in ("Use this cut as a test ›", "Add more tests ›", "Decide at this probability ›"):
        user.press(link)
        assert "Synthetic data" in user.text
    user.press("Reset")
    assert "Synthetic" not in user.text


def test_without_a_reference_it_says_what_is_missing(user):
    assert not any(action.isEnabled() for action in user.menu("This clinic").values())
    user.tab("Cutting scores")
    user.choose("Scores", "This clinic's estimates")
    assert "published reference" in user.text


def save(user, name, button="Save"):
    user.press("Save…")
    dialog = open_dialog(user.screen)
    named(dialog, "Name", QLineEdit).setText(name)
    user.press(button, dialog)


def test_saving_replacing_opening_and_removing(user, make_user, workspace):
    user.pick("Examples", "Umbrella")
    save(user, "Weather")
    user.type({"State 1 probability": "10"})
    save(user, "weather", "Replace")
    other = make_user(workspace)
    other.press("Open…")
    other.press("Open", open_dialog(other.screen))
    assert other.text == user.text
    assert other.figure("Best action") == "Leave it"
    other.press("Open…")
    listing = open_dialog(other.screen)
    other.press("Remove", listing)
    other.press("Remove", open_dialog(listing))
    assert named(listing, "Saved scenarios", QTableView).rows == []


@pytest.mark.parametrize("tab", [*TOPICS.values(), None, "a client"])
def test_the_pdf_says_what_the_screen_says(user, tmp_path, tab):
    if tab == "a client":
        user.screen.receive(ClientEstimate(14, 34, Fraction(6567, 24_724)))
    elif tab:
        user.tab(tab)
    else:
        user.screen.receive(MeasuredTest("KNN in <North>", Confusion(30, 20, 10, 140), synthetic=True))
    user.press("PDF…")
    pick_file(user.screen, tmp_path / "result.pdf")
    printed = pdf_text(tmp_path / "result.pdf", "-raw")
    printed = unicodedata.normalize("NFKC", printed)  # ligatures
    for line in user.text.splitlines():
        assert "".join(line.split()) in "".join(printed.split())
    assert ("SYNTHETIC" in printed) == (tab is None)
    assert ("not what therapy would do" in printed) == (tab == "a client")
