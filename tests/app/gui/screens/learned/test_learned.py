from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from PySide6.QtGui import QTextDocument

from app.charts.learned import effect_charts
from app.gui.screens.learned.view import LearnedView
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.synthetic import mark_synthetic
from app.gui.widgets.tables import Table
from app.reports.document import Document
from app.reports.evaluation import add_learned
from app.text.prediction.learned import combinations
from core.instruments.instrument import Condition, Rule, load_instrument, rai_hc
from core.prediction.methods import METHODS
from core.prediction.methods.learned import FoundRule, Gallery, Profile, Regression
from core.prediction.points.model import TOP, Clause, Combination, Points, Term
from core.prediction.points.search import Nearness
from core.prediction.points.variables import Variable
from core.progress import quiet
from core.stats.confusion import Confusion
from tests.screens import click, named, pick_file, text_of, unnamed_inputs
from tests.trainings import simulated, yes_no_instrument

THREE = yes_no_instrument(3)
CONDITIONS = (
    Condition(label="A", at_least=2, of=("h3", "h7c"), of_absent=("h2g",)),
    Condition(label="B", at_least=1, of=("p6",)),
)
FOUND = FoundRule(
    Rule(name="Found rule", conditions=CONDITIONS), Confusion(80, 20, 20, 80), Confusion(60, 40, 40, 60), True
)


@pytest.fixture
def view(qtbot):
    view = LearnedView()
    qtbot.addWidget(view)
    view.resize(1000, 600)
    view.show()
    return view


def show(qtbot, view, *args, synthetic=False):
    mark_synthetic(view, synthetic)
    view.show_learned(*args)
    qtbot.waitUntil(lambda: bool(text_of(view)))


def charts_of(view):
    return {each.chart.heading: each.chart for each in view.findChildren(ChartView)}


def weights(*weights, k=20):
    terms = (Term(Variable("present", n), (0, weight, 0)) for n, weight in enumerate(weights))
    return Nearness(Points(tuple(terms)), k)


USUAL = Profile((0, 0, 0), 100, 10, ((100, 0, 0),) * 3)


def test_each_item_has_a_chart_and_the_heaviest_is_first(qtbot, view):
    show(qtbot, view, THREE, weights(2, 0, -3, k=1500))

    assert "the 1,500 nearest" in text_of(view)
    drawn = {name: list(chart.layers[-1].y) for name, chart in charts_of(view).items()}
    assert list(drawn.items()) == [("Question 2", [0, -3]), ("Question 0", [0, 2]), ("Question 1", [0, 0])]


def test_odds_ratios_have_their_intervals_and_a_code_that_nobody_had_has_none(qtbot, view):
    term = Term(Variable("code", 1, codes=("0", "1")), (0, 693, 0), sizes=(0, 50, 0), errors=(0, 100, 0))
    show(qtbot, view, THREE, Regression(Points((term,), unit=1000), 0))

    chart = charts_of(view)["Question 1"]
    assert chart.x.ticks == {0: "Yes"}
    assert np.ravel([chart.layers[-1].y, *chart.layers[-1].y_range]) == pytest.approx(
        [2, 1.64, 2.43], abs=0.005
    )


def test_the_gallery_shows_every_profile_with_its_size_and_rate(qtbot, view):
    first = Profile((1, 0, 0), 20, 6, ((2, 18, 0), (20, 0, 0), (0, 20, 0)))
    show(qtbot, view, THREE, Gallery(weights(5, 1, 0), (first, *[USUAL] * 39)))

    qtbot.waitUntil(lambda: "Profile 40" in text_of(view))
    for words in ("Did well: 30%", "6 of 20 clients · 95% interval 15%–52%", "Question 0: Yes (90%)"):
        assert words in text_of(view)
    assert "Question 2" not in text_of(view)


def test_the_found_rule_stands_in_words_beside_the_current_one(qtbot, view):
    show(qtbot, view, rai_hc(), FOUND)

    for words in (
        "Fires on at least 2 of these 3 answers:\n•  Eating: Independent or Set-up help\n•  ADL decline: Yes",
        "And this answer:\n•  Change in care needs: Deteriorated",
        "Current: CAP\nFires on at least 2 of these 10 answers:\n•  Bed mobility: Needs help",
    ):
        assert words in text_of(view)
    rows = named(view, "Accuracy of the rules", Table).sheet().rows
    assert [[cell.partition(" (")[0] for cell in row] for row in rows] == [
        ["Found rule", "20.0%", "20.0%", "4.00", "0.25"],
        ["Current: CAP", "40.0%", "40.0%", "1.50", "0.67"],
    ]
    assert not unnamed_inputs(view)


def test_the_rule_exports_as_an_instrument_that_says_when_it_is_synthetic(qtbot, view, tmp_path):
    show(qtbot, view, rai_hc(), FOUND, synthetic=True)

    named(view, "Export as an instrument…").click()
    pick_file(view, tmp_path / "found.toml")

    exported = load_instrument(tmp_path / "found.toml")
    labels = [
        "At least 2 of “Eating: Independent or Set-up help” and 2 more",
        "Change in care needs: Deteriorated",
    ]
    assert exported.protocol.conditions == tuple(
        structs.replace(c, label=label) for c, label in zip(CONDITIONS, labels, strict=True)
    )
    assert "synthetic" in exported.title
    assert "Saved as found.toml" in text_of(view)


def test_a_failed_export_says_why(qtbot, view, tmp_path):
    show(qtbot, view, rai_hc(), FOUND)
    named(view, "Export as an instrument…").click()
    pick_file(view, tmp_path / "gone" / "found.toml")
    assert "Cannot write" in text_of(view)


def test_a_kept_rule_is_shown_once(qtbot, view):
    show(qtbot, view, rai_hc(), structs.replace(FOUND, rule=rai_hc().protocol, found=FOUND.current))
    assert "No better rule" in text_of(view)
    assert [row[0] for row in named(view, "Accuracy of the rules", Table).rows] == ["Current: CAP"]


def test_nothing_stays_of_the_last_method(qtbot, view):
    show(qtbot, view, THREE, Gallery(weights(5, 1, 0), (USUAL,) * 40))
    show(qtbot, view, THREE, weights(5, 1, 0))
    assert "What each answer counts for" in text_of(view)
    assert "Profile" not in text_of(view)


@pytest.mark.parametrize("method", ["weighted", "prototypes", "rule", "logistic"])
def test_the_report_keeps_an_instruments_words_as_text(method, tmp_path, monkeypatch):
    items = tuple(structs.replace(item, label=f"Hb <b>{n}") for n, item in enumerate(THREE.items))
    training = replace(simulated(500, 3), instrument=structs.replace(THREE, items=items))
    document, printed = Document("Test", "", synthetic=True), []
    set_html = QTextDocument.setHtml
    monkeypatch.setattr(
        QTextDocument,
        "setHtml",
        lambda text, html: (set_html(text, html), printed.append(text.toPlainText())),
    )

    add_learned(document, training.instrument, METHODS[method].fit(training, quiet).learned)
    document.save_pdf(tmp_path / "report.pdf")

    assert "Hb <b>" in "".join(printed)


def test_the_found_rule_can_be_adopted(qtbot, workspace):
    view, reopened = LearnedView(workspace), []
    qtbot.addWidget(view)
    workspace.reopen.connect(reopened.append)
    view.show()
    show(qtbot, view, rai_hc(), FOUND)

    click(view, "Adopt…")
    assert ["Rule", "CAP", "Found rule"] in named(view, "Changes").sheet().rows
    click(view, "Put it in force")

    adopted = reopened[0].instrument
    assert (adopted.id, adopted.version, adopted.items) == ("rai-hc", 2, rai_hc().items)
    assert [c.items for c in adopted.protocol.conditions] == [c.items for c in FOUND.rule.conditions]


def test_the_combinations_that_move_most_clients_furthest_are_put_in_words():
    terms = (
        Term(Variable("code", 0, codes=("0", "1")), (0,) * 3, sizes=(500, 500, 0)),
        Term(Variable("age", starts=(60, 70, 80, 90)), (0,) * 5, sizes=(200,) * 5),
    )
    found = (
        Combination((Clause(0, 1, TOP), Clause(1, 2, TOP)), -693, size=50),
        Combination((Clause(0, 0, 0), Clause(1, 1, 2)), 405, size=200),
        Combination((Clause(0, 0, 0), Clause(1, 0, 0)), 3000, size=19),
        Combination((Clause(1, 1, 1),), 3000, size=200),
    )
    table = combinations(THREE, Points(terms, found, unit=1000))
    assert [(round(odds, 2), *rest) for odds, *rest in table.rows] == [
        (1.5, 0.2, "Question 0: No · Age: 70 to 89"),
        (0.5, 0.05, "Question 0: Yes · Age: 80 or more, or not known"),
    ]
    assert table.footnote.startswith("And 2 more.")


def test_a_chart_of_many_codes_has_a_scale_and_names_only_its_ends():
    codes = {str(n): f"Ward {n}" for n in range(40)}
    instrument = structs.replace(THREE, items=(structs.replace(THREE.items[0], codes=codes),))
    term = Term(Variable("code", 0, codes=tuple(codes)), (*range(0, 1800, 45), 0), sizes=(*[9] * 40, 0))

    (chart,) = effect_charts(instrument, Points((term,), unit=1000), intervals=False)

    assert (chart.title, chart.x.ticks) == ("Question 0: 0 Ward 0, 39 Ward 39", {0: "0", 39: "39"})
    assert chart.y.ticks == {0.2: "0.2", 1: "1", 5: "5"}


def test_combinations_of_synthetic_clients_are_copied_as_such(qtbot, qapp, view):
    both = Combination((Clause(0, 1, 1), Clause(1, 1, 1)), 693, size=25)
    terms = tuple(Term(Variable("present", n), (0, 100, 0), sizes=(50, 50, 0)) for n in range(2))
    show(qtbot, view, THREE, Nearness(Points(terms, (both,), unit=1000), 20), synthetic=True)

    click(view, "Copy")
    assert qapp.clipboard().text().endswith("\tsynthetic\n")
