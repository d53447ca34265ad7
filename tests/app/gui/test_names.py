"""With an outcome of death and a reconstructed rule of another name, nothing says "did well" or "CAP"."""

import re
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QTabBar, QWidget
from python_calamine import CalamineWorkbook

from app.gui.navigation import Screen
from app.gui.screens.evaluation.results import Results
from app.gui.widgets.chart_view import ChartView
from app.gui.widgets.tables import Table
from app.reports.family import family_page
from app.reports.summary import summary
from core.instruments.instrument import instrument_text
from core.prediction.methods import METHODS
from core.prediction.methods.paper import CAP
from db.analysis.references import publish_default
from db.transfer.imports import import_cohort
from tests.evaluations import learnable, sample_cohort
from tests.pdfs import pdf_text
from tests.screens import click, open_dialog, settle
from tests.visits import complete_draft, new_client, sign_draft

WRONG = re.compile(
    r"\b(did|do|does|doing) (not )?(do )?well\b|\bCAP\b(?!, Zhu)|regain|Sieve(?! \(recon| here is)", re.I
)


@pytest.fixture
def toml(tmp_path):
    text = instrument_text().replace('name = "CAP"', 'name = "Sieve"\nreconstruction = true')
    outcome = '[outcome]\nlabel = "Dead at six months"\n\n'
    (path := tmp_path / "death.toml").write_text(
        text[: text.index("[outcome]")] + outcome + text[text.index("[scale]") :], encoding="utf-8"
    )
    return path


@pytest.fixture
def clinic(make_clinic, toml):
    clinic = make_clinic(toml)
    cohort = replace(learnable(sample_cohort(250)), instrument=clinic.instrument, synthetic=False)
    import_cohort(clinic, cohort, "past.csv")
    return clinic


@pytest.fixture
def record(clinic):
    draft = complete_draft(new_client(clinic), decision="do_not_refer", h2a=3, h2b=3, h3=1)
    return sign_draft(clinic, draft, publish_default(clinic))


def wrong_in(text):
    text = re.sub(
        r"Their region.*?Ontario 1", "", " ".join(text.split())
    )  # the paper's own table is of the CAP
    if "*The Sieve here is a reconstruction" in text:
        text = text.replace("Sieve*", "")
    return {text[max(0, found.start() - 40) : found.end() + 40] for found in WRONG.finditer(text)}


def words_on(parent):
    """All that the visible widgets say, in tooltips and to screen readers too."""
    texts = []
    for widget in filter(QWidget.isVisible, parent.findChildren(QWidget)):
        texts += [widget.toolTip(), widget.accessibleName(), widget.accessibleDescription()]
        match widget:
            case QLabel() | QAbstractButton():
                texts.append(widget.text())
            case QComboBox():
                texts += map(widget.itemText, range(widget.count()))
            case QTabBar():
                texts += map(widget.tabText, range(widget.count()))
            case Table():
                sheet = widget.sheet(widget.rows[:30])
                texts += [widget.empty, *sheet.columns, *(cell for row in sheet.rows for cell in row)]
            case ChartView():
                texts += re.findall(r"""(?:label|title|heading)=['"](.*?)['"][,)]""", repr(widget.chart))
    return " | ".join(texts)


def on_every_tab(parent):
    text = words_on(parent)
    for tabs in filter(QWidget.isVisible, parent.findChildren(QTabBar)):
        for place in range(tabs.count()):
            tabs.setCurrentIndex(place)
            settle()
            text += words_on(parent)
    return text


def test_every_screen(open_window, clinic, record):
    window, seen = open_window(clinic), {}
    seen["caseload"] = on_every_tab(window)
    window.workspace.show_client.emit(record.client.id)
    settle()
    seen["client"] = on_every_tab(window)
    window.workspace.show_assessment.emit(record)
    settle()
    seen["form"] = on_every_tab(window)
    click(window, "Basis")
    seen["basis"] = words_on(open_dialog(window))
    open_dialog(window).reject()
    click(window.go_to(Screen.ASSESSMENT), "Calculator")
    seen["calculator"] = words_on(window)
    results = window.go_to(Screen.EVALUATION).findChild(Results)
    settle()
    for page in results.available:
        results.show_page(page)
        settle()
        seen[page.title] = words_on(window)
    window.go_to(Screen.CLINIC)
    seen["clinic"] = on_every_tab(window)

    assert len(seen) > 12
    assert {place: wrong for place, text in seen.items() if (wrong := wrong_in(text))} == {}
    assert all("Sieve (reconstruction)" in seen[place] for place in ("client", "form", "basis"))
    assert "Dead at six months" in seen["basis"]


def test_the_printed_pages(clinic, record, tmp_path):
    summary(clinic, record, record.result).save_pdf(tmp_path / "summary.pdf")
    family_page(clinic, record, record.result).save_pdf(tmp_path / "family.pdf")
    pages = [pdf_text(tmp_path / f"{name}.pdf", "-raw") for name in ("summary", "family")]
    assert wrong_in(" ".join(pages)) == set()
    assert "Sieve (reconstruction): Triggered" in pages[0]
    assert "Dead at six months" in pages[1]


def test_the_commands_and_their_reports(cli, make_clinic, clinic, toml, tmp_path):
    signed_in, cohort = make_clinic.options(clinic), tmp_path / "cohort.csv"
    methods = [word for name in METHODS if name != CAP.name for word in ("--method", name)]
    commands = [
        ("export", cohort, *signed_in),
        ("import", cohort, "--publish", *make_clinic.options(make_clinic(toml))),
        ("predict", cohort, "--reference", cohort, "--instrument", toml),
        ("evaluate", *signed_in, "--table", "all"),
        ("evaluate", *signed_in, "--output", tmp_path / "report.pdf", *methods),
        ("evaluate", *signed_in, "--output", tmp_path / "board.pdf", "--board"),
        ("evaluate", *signed_in, "--output", tmp_path / "report.xlsx", *methods),
    ]
    said = []
    for command in commands:
        code, out, notes = cli(*command)
        assert code == 0, notes
        # Scripts know the rule by its column and method, which are "cap" whatever its name.
        said.append(re.sub(r"\bcap\b", "", out + notes))
    with CalamineWorkbook.from_path(tmp_path / "report.xlsx") as book:
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        cells = [str(cell) for sheet in sheets for row in sheet.to_python() for cell in row]
    said.append(re.sub(r"\bcap\b", "", " | ".join(cells)))
    said += [pdf_text(tmp_path / f"{name}.pdf", "-raw") for name in ("report", "board")]
    assert wrong_in(" ".join(said)) == set()
    assert all(
        "Sieve here is a reconstruction" in " ".join(text.split()) for text in (*said[2:4], *said[-3:])
    )
