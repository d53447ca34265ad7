"""The calculator, through the window."""

import itertools
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QScrollArea, QTableView

from app.gui.screens.calculator.pages import SinglePage
from app.text.calculator.examples import EXAMPLES, starting
from app.text.calculator.scenario import TOPICS, as_plain_text
from core.bayes.inputs import CuttingInputs, PairInputs, SeriesInputs, SingleInputs
from tests.screens import named, settle, unnamed_inputs


@pytest.mark.parametrize(("name", "row"), [("Clinic A", "0.08838 | 8.1%"), ("Clinic B", "2.917 | 74.5%")])
def test_clinics(user, name, row):
    user.pick("Examples", name)
    assert f"After positive | {row}" in user.table("Prior and posterior")
    assert (user.figure("LR+"), user.figure("LR−")) == ("8.75", "0.1389")


def test_two_tests(user):
    user.pick("Examples", "Two tests in Clinic B")
    patterns = user.table("Every pattern of results, in test order")
    assert [row.split(" | ")[2] for row in patterns] == ["40.83", "0.9211", "0.6481", "0.01462"]
    assert user.table("Step by step")[1:] == [
        "Test X | positive | 8.75 | 2.917 | 74.5%",
        "Test Z | positive | 14 | 40.83 | 97.6%",
    ]
    user.choose("Test 1 result", "Negative")
    assert user.figure("Posterior odds") == "0.6481"


@pytest.mark.parametrize(
    ("name", "ppv", "hits", "betting", "verdict"),
    [
        ("≥ 90, base rate 45%", "71.9%", "82.4%", "55.0%", "beats"),
        ("≥ 100, base rate 45%", "79.9%", "87.7%", "55.0%", "beats"),
        ("≥ 90, base rate 16%", "37.3%", "73.1%", "84.0%", "loses to"),
        ("≥ 100, base rate 16%", "50.1%", "84.04%", "84.00%", "beats"),
    ],
)
def test_mmpi(user, name, ppv, hits, betting, verdict):
    user.pick("Examples", f"MMPI F {name}")
    assert (user.figure("The test's hit rate"), user.figure("Betting's hit rate")) == (hits, betting)
    assert f"The test {verdict} betting" in user.text
    user.tab("One test")
    assert user.figure("PPV") == ppv


@pytest.mark.parametrize(
    ("name", "best", "flip", "regrets"),
    [
        ("Umbrella", "Carry it", "24.2%", ["47 | 0 | 14.1 | 18.5", "0 | 15 | 10.5 | 14.9"]),
        (
            "Admission, a miss costs 225",
            "Do not admit",
            "30.8%",
            ["225 | 0 | 2.25 | 2.25", "0 | 100 | 99 | 99"],
        ),
        ("Admission, a miss costs 1,000", "Admit", "0.100%", ["1,000 | 0 | 10 | 10", "0 | 1 | 0.99 | 0.99"]),
    ],
)
def test_decisions(user, name, best, flip, regrets):
    user.pick("Examples", name)
    assert (user.figure("Best action"), user.figure("It flips at")) == (best, flip)
    assert [row.split(" | ", 1)[1] for row in user.table("Regrets")] == regrets


def test_every_example_fits_and_names_its_inputs(user):
    for name in itertools.chain(*EXAMPLES.values()):
        user.pick("Examples", name)
        assert f"From the example “{name}”" in user.text
        assert not unnamed_inputs(user.screen)
        assert user.screen.size().toTuple() == (1200, 735)
        for area in user.screen.page.findChildren(QScrollArea):
            assert area.widget().width() <= area.viewport().width(), name


def test_a_bad_entry_is_refused_beside_its_field_and_clears_the_result(user):
    user.type({"Sensitivity": "150"})
    assert user.field("Sensitivity").error.isVisible()
    assert user.field("Sensitivity").error.text() == user.text.removeprefix("Sensitivity: ")
    assert "150 is not between 0 and 100" in user.text
    assert user.table("Prior and posterior") == []
    assert not any(card.view.picture for card in user.screen.page.pictures)
    assert not named(user.screen, "Copy", QAbstractButton).isEnabled()
    user.type({"Sensitivity": "87,5", "Base rate": "1"})
    assert user.figure("PPV") == "8.1%"
    assert not user.field("Sensitivity").error.isVisible()


def test_a_fault_leaves_no_old_result(user, monkeypatch):
    monkeypatch.setattr(SinglePage, "present", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        user.screen.page.refresh()
    assert user.text == "Something went wrong in RehabLens, so there is no result."


def test_counts_with_intervals_and_another_base_rate(user):
    user.choose("Start from", "From 2×2 counts")
    assert user.text == "True positives: Enter a number."
    user.type(
        {"True positives": "670", "False positives": "202", "False negatives": "74", "True negatives": "640"}
    )
    assert "95% CI 3.321–4.243" in user.text
    assert user.figure("PPV") == "76.8%"
    user.type({"Base rate": "5"})
    assert user.figure("PPV") == "16.5%"


def shares_of(inputs):
    """The entries of a topic that are probabilities, with all else set so that any of them is possible."""
    match inputs:
        case SingleInputs():
            return [inputs.base_rate, *vars(inputs.rates).values()]
        case SeriesInputs(tests=[first, second]):
            return [inputs.base_rate, *vars(first.rates).values(), second.rates.specificity]
        case PairInputs():
            for group in inputs.groups:
                group.correlation.value = "0"
            return [inputs.base_rate, *vars(inputs.tests[0].rates).values()]
        case CuttingInputs():
            inputs.kind.value = "binomial"
            return [inputs.base_rate, *(group.chance for group in inputs.groups)]
    inputs.testing.value = True
    return [inputs.states[0].probability, *vars(inputs.rates).values()]


@pytest.mark.parametrize("topic", TOPICS)
def test_zero_and_one_give_an_answer_or_a_reason(user, topic):
    scenario = starting(topic)
    shares = shares_of(scenario.inputs)
    for ends in itertools.product(("0", "100"), repeat=len(shares)):
        for entry, end in zip(shares, ends, strict=True):
            entry.value = end
        user.screen.show_scenario(scenario)
        user.screen.grab()
        shown = user.screen.page.shown
        text = as_plain_text(shown.scenario, shown.findings)
        assert not re.search(r"\b(nan|inf|None)\b", text)
        assert ("not defined" in text) == ("not defined, because" in user.text)


def test_up_to_eight_tests(user):
    user.tab("Several tests")
    for number in range(3, 9):
        user.press("Add a test")
        user.type({f"Test {number} sensitivity": "60", f"Test {number} specificity": "70"})
    assert user.figure("Posterior odds") == "40.83"  # a new test has no result until it is given one
    for number in range(3, 9):
        user.choose(f"Test {number} result", "Positive")
    assert not named(user.screen, "Add a test", QAbstractButton).isEnabled()
    assert user.figure("Posterior odds") == "2,613"  # 40.83 × 2⁶
    assert len(user.table("Every pattern of results, in test order")) == 256
    user.press("Remove test 1")
    assert user.field("Test 1 name").text() == "Test Z"
    assert user.figure("Posterior odds") == "298.7"


def test_a_correlation_beyond_its_bounds_is_refused(user):
    user.tab("Two related tests")
    user.type({"Correlation among cases": "0.6"})
    assert user.field("Correlation among cases").error.text() == "These two tests allow only −0.247 to 0.577."
    user.type({"Correlation among cases": "0", "Correlation among non-cases": "0"})
    assert user.figure("Both positive") == "97.6%"
    assert "independence would change nothing" in user.text


def drag(user, card, *values):
    view = user.screen.page.pictures[card].view
    view.grab()
    places = [view.frame.at(value, view.frame.y.low).toPoint() for value in values]
    user.qtbot.mousePress(view, Qt.MouseButton.LeftButton, pos=places[0])
    for place in places:
        user.qtbot.mouseMove(view, place)
    user.qtbot.mouseRelease(view, Qt.MouseButton.LeftButton, pos=places[-1])
    settle()


def test_dragging_the_cut(user):
    user.tab("Cutting scores")
    drag(user, 0, 60, 65, 70)
    assert float(user.field("Cut").text()) == pytest.approx(70, abs=0.2)
    assert float(user.figure("Sensitivity")[:-1]) == pytest.approx(50, abs=1)
    user.press("Best hit rate")
    assert user.field("Cut").text() == "65.5"  # 60 + 5 ln 3
    user.type({"Exact score": "60"})
    assert user.figure("Likelihood ratio") == "1"
    user.choose("Scores", "Binomial scores")
    drag(user, 0, 12.6)
    assert user.field("Cut").text() == "13"


def test_dragging_a_probability_keeps_the_other_states_in_proportion(user):
    user.pick("Examples", "Umbrella")
    user.press("Add a state")
    cells = {f"Action {n}, state 3 disutility": "10" for n in (1, 2)}
    user.type({"State 1 probability": "20", "State 2 probability": "60", **cells})
    drag(user, 0, 0.6)
    assert [user.field(f"State {n} probability").text() for n in (1, 2)] == ["60", "30"]


def test_a_third_action_a_test_and_a_second_stakeholder(user):
    user.pick("Examples", "Umbrella")
    user.press("Add an action")
    user.type(
        {"Action 3 name": "<b>Hat", "Action 3, state 1 disutility": "20", "Action 3, state 2 disutility": "8"}
    )
    assert (user.figure("Best action"), user.figure("It flips at")) == ("<b>Hat", "9.1%, 41.4%")
    assert "Changed from the example" in user.text
    user.press("Consider testing for the first state")
    user.type({"Sensitivity": "100", "Specificity": "100", "Cost of the test": "7"})
    assert "worth 7.2, costs 7" in user.text  # 11.6 for the hat, against 4.4 with foresight
    assert user.figure("Test first?") == "Yes"
    user.press("Add a stakeholder")
    user.type({"Stakeholder 2, action 1, state 1 disutility": "5"})
    assert "Walker would choose “<b>Hat”; Stakeholder 2 would choose “Leave it”" in user.text
    user.type({"Stakeholder 1 weight": "0", "Stakeholder 2 weight": "0"})
    assert "weight above 0" in user.field("Stakeholder 2 weight").error.text()


def test_a_result_is_carried_on_exactly(user):
    user.press("Add more tests ›")
    user.press("Decide at this probability ›")
    assert user.field("State 1 probability").text() == "35 of 47"
    user.type({"Action 1, state 2 disutility": "35", "Action 2, state 1 disutility": "12"})
    assert "it is a tie" in user.text


def test_replaced_figures_can_be_brought_back(user):
    user.type({"Base rate": "12"})
    user.pick("Examples", "MMPI F ≥ 90, base rate 45%")
    user.pick("Examples", "Umbrella")
    user.press("Undo")
    user.press("Undo")
    assert user.field("Base rate").text() == "12"
    assert not named(user.screen, "Undo", QAbstractButton).isEnabled()


def test_tab_goes_through_a_rebuilt_form_in_reading_order(user):
    user.screen.activateWindow()
    user.choose("Start from", "From 2×2 counts")
    names = []
    for _ in range(5):
        user.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        names.append(QApplication.focusWidget().accessibleName())
    assert names == [
        "True positives",
        "False positives",
        "False negatives",
        "True negatives",
        "Base rate (%)",
    ]


def test_a_table_copies_into_a_spreadsheet(user):
    user.qtbot.keyClick(
        named(user.screen, "Prior and posterior", QTableView), "c", Qt.KeyboardModifier.ControlModifier
    )
    assert QApplication.clipboard().text().splitlines()[:2] == [
        "When\tOdds\tProbability",
        "Prior\t0.3333\t25.0%",
    ]
