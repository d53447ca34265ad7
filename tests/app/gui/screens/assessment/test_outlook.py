"""The forecast, from the form to the client's page and the printed pages."""

from dataclasses import replace
from datetime import date

import pytest
from msgspec import structs

from app.charts.course import estimate_chart, score_chart
from app.charts.spec import Band
from app.gui.navigation import Screen
from app.gui.screens.assessment.result.cards import Gauge
from app.gui.screens.clients.events import Events
from app.gui.widgets.tables import Table
from app.reports.family import family_page
from app.reports.summary import summary
from app.text.prediction import family
from core.evaluation.settings import Settings
from core.prediction.outlook import Fate
from core.prediction.result import assess
from core.progress import quiet
from core.records.outcomes import Reason
from core.records.synthetic.simulation import simulate
from db.analysis.references import propose, publish
from db.analysis.runs import evaluate_and_keep, load_study
from db.records.timeline import view_client
from db.transfer.imports import import_cohort
from tests.pdfs import pdf_pages
from tests.screens import named, open_dialog, press, settle, text_of, type_in
from tests.visits import complete_draft, days_ago, new_client, sign_draft

FRAIL = {"h2b": 4, "h2f": 4, "h2h": 3, "h2i": 3, "h2j": 5}  # an ADL Long Form of 10


@pytest.fixture
def reference(clinic):
    import_cohort(clinic, replace(simulate(2000), synthetic=False), "history.csv")
    study, _ = load_study(clinic, Settings(methods=("cap", "knn", "weighted"), folds=2), quiet)
    return publish(
        clinic, propose(clinic, evaluate_and_keep(clinic, study, quiet), "weighted"), replacing=None
    )


def printed(document, path):
    document.save_pdf(path)
    (page,) = pdf_pages(path)
    return page


def test_the_form_reads_the_age_on_the_day_and_keeps_the_forecast(open_window, clinic, reference):
    client = new_client(clinic, "new", born=days_ago(365 * 60 + 30))
    window = open_window(clinic)
    screen = window.go_to(Screen.ASSESSMENT)
    screen.open(draft := complete_draft(client, **FRAIL))
    settle()

    calls = reference.accuracy["weighted"]
    said = window.findChild(Gauge).accessibleDescription()
    assert f"refers {round(100 * calls.called / calls.total)} in 100" in said

    def expected(age):
        return assess(clinic.instrument, draft.content.answers, reference, age=age)

    assert screen.view.result == expected(60) != expected(None)
    named(window, "Date of assessment").setFocus()
    press("Ctrl+A")
    type_in(str(days_ago(25)))
    assert screen.view.result == expected(59)

    named(window, "Details of the estimate").setCurrentIndex(1)
    forecast, fates = (
        expected(59).similar.forecast,
        named(window, "What became of the similar clients", Table),
    )
    assert f"(80% band {forecast.low} to {forecast.high})" in text_of(window)
    assert f"those who were reassessed: {forecast.reassessed} of" in text_of(window)
    assert sum(row[1] for row in fates.rows) == expected(59).similar.voters

    press("Ctrl+Return")
    settle()
    assert screen.record.result == expected(59)
    press("Ctrl+Shift+P")
    assert "Print" in text_of(open_dialog(window))


def test_a_client_who_recovered_on_their_page_and_on_paper(qapp, clinic, reference, tmp_path):
    client, instrument = new_client(clinic, "new", "Zoe <b>Example"), clinic.instrument
    first = sign_draft(clinic, complete_draft(client, 300, **FRAIL), reference)
    second = sign_draft(clinic, complete_draft(client, 10, h3=1), reference)
    forecast, timeline = first.result.similar.forecast, view_client(clinic, client.id, date.today())

    votes = Events(instrument, timeline, reference).votes
    band, *_, course = score_chart(instrument, timeline, votes).layers
    assert isinstance(band, Band)
    assert (band.x, band.low, band.high) == (
        [days_ago(300).toordinal(), days_ago(-65).toordinal()],
        [10, forecast.low],
        [10, forecast.high],
    )
    assert course.y == [10, 0]
    assert [layer.tone for layer in estimate_chart(instrument, votes).layers[1:]] == ["accent", "good"]

    chart = printed(summary(clinic, second, second.result, first), tmp_path / "summary.pdf")
    for words in (
        f"It was 10 on {days_ago(300)}: better by 10.",
        "Better Transfer (4 → 0)",
        "Nothing to regain",
    ):
        assert words in chart
    assert "Clinical Assessment Protocol" in chart

    page = printed(family_page(clinic, first, first.result), tmp_path / "family.pdf")
    for words in (
        "Zoe <b>Example",
        f"About {int(100 * first.result.similar.share + 0.5)} did well",
        f"between {forecast.low} and {forecast.high}",
        "It is not a promise",
    ):
        assert words in page
    assert not [word for word in ("%", "KNN", "K =", "CAP", "threshold", "percentile") if word in page]

    fates = (Fate(Reason.IMPROVED, True, 1), Fate(Reason.HOME, True, 1), Fate(Reason.DIED, False, 1))
    thirds = structs.replace(first.result.similar, voters=3, positive=2, fates=fates)
    assert [each.voters for each in family.hundred(instrument, thirds)] == [34, 33, 33]
    # One in eight is 13% on the form and the summary.
    eighth = structs.replace(thirds, voters=8, positive=1, fates=())
    assert family.headline(instrument, eighth) == "About 13 did well, and 87 did not."
    assert [each.voters for each in family.hundred(instrument, eighth)] == [13, 87]
