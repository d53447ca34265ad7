from dataclasses import replace

import pytest
from msgspec import structs
from PySide6.QtGui import QTextDocument

from app.gui.screens.learned.view import LearnedView
from app.gui.widgets.tables import Table
from app.reports.document import Document
from app.reports.learned import add_learned
from core.instruments.instrument import Condition, Rule, load_instrument, rai_hc
from core.prediction.methods import METHODS
from core.prediction.methods.learned import Coefficients, FoundRule, Gallery, Profile, Weights
from core.progress import quiet
from core.stats.confusion import Confusion
from tests.screens import named, pick_file, text_of, unnamed_inputs
from tests.trainings import simulated, yes_no_instrument

THREE = yes_no_instrument(3)
CONDITIONS = (
    Condition(label="A", at_least=2, of=("h3", "h7c"), of_absent=("h2g",)),
    Condition(label="B", at_least=1, of=("p6",)),
)
FOUND = FoundRule(
    Rule(name="Found rule", conditions=CONDITIONS), Confusion(80, 20, 20, 80), Confusion(60, 40, 40, 60)
)


@pytest.fixture
def view(qtbot):
    view = LearnedView()
    qtbot.addWidget(view)
    view.resize(1000, 600)
    view.show()
    return view


def show(qtbot, view, *args, **options):
    view.show_learned(*args, **options)
    qtbot.waitUntil(lambda: bool(text_of(view)))


def test_weights_are_listed_heaviest_first_with_their_direction(qtbot, view):
    show(qtbot, view, THREE, Weights((2, 0, -3), 1500))

    assert "The 1,500 nearest" in text_of(view)
    assert named(view, "Item weights", Table).rows == [
        ["Question 2", "No", "Yes", "3", "■■■"],
        ["Question 0", "Yes", "No", "2", "■■"],
        ["Question 1", "–", "–", "0", ""],
    ]


def test_an_odds_ratio_without_evidence_is_not_defined(qtbot, view):
    show(qtbot, view, THREE, Coefficients(0, (0.0, 0.6931, -0.1), (None, 0.1, 0.5)))

    rows = named(view, "Odds ratios", Table).rows
    assert rows[0] == ["Question 1: Yes", "No", "2.00", "1.64–2.43"]
    assert rows[2][2:] == ["not defined", "not defined"]


def test_the_gallery_shows_every_profile_with_its_size_and_rate(qtbot, view):
    profiles = (Profile(0b001, 20, 6, (18, 0, 0)), *[Profile(0, 100, 10, (0, 0, 0))] * 39)
    show(qtbot, view, THREE, Gallery((5, 1, 0), profiles))

    qtbot.waitUntil(lambda: "Profile 40" in text_of(view))
    for words in ("30% did well", "6 of 20 clients · 95% interval 15%–52%", "Question 0: Yes (90%)"):
        assert words in text_of(view)
    assert "Question 2" not in text_of(view)


def test_the_found_rule_stands_in_words_beside_the_current_one(qtbot, view):
    show(qtbot, view, rai_hc(), FOUND)

    for words in (
        "Fires on at least 2 of these 3 answers:\n•  Eating: Independent or Set-up help\n•  ADL decline: Yes",
        "And this answer:\n•  Change in care needs: Deteriorated",
        "CAP (current)\nFires on at least 2 of these 10 answers:\n•  Bed mobility: Needs help",
    ):
        assert words in text_of(view)
    assert named(view, "Accuracy of the rules", Table).rows == [
        ["Found rule", "20.0%", "20.0%", "4.00", "0.25"],
        ["CAP (current)", "40.0%", "40.0%", "1.50", "0.67"],
    ]
    assert not unnamed_inputs(view)


def test_the_rule_exports_as_an_instrument_that_says_when_it_is_synthetic(qtbot, view, tmp_path):
    show(qtbot, view, rai_hc(), FOUND, synthetic=True)

    named(view, "Export as an instrument…").click()
    pick_file(view, tmp_path / "found.toml")

    exported = load_instrument(tmp_path / "found.toml")
    assert exported.protocol == FOUND.rule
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
    assert [row[0] for row in named(view, "Accuracy of the rules", Table).rows] == ["CAP (current)"]


def test_nothing_stays_of_the_last_method(qtbot, view):
    show(qtbot, view, THREE, Gallery((5, 1, 0), (Profile(0, 100, 10, (0, 0, 0)),) * 40))
    show(qtbot, view, THREE, None)
    assert text_of(view) == "This method learns nothing that could be shown."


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
