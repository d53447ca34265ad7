"""One page for the client and their family."""

from app.charts.course import forecast_chart
from app.charts.icons import IconArray, IconGroup
from app.reports.document import Document
from app.text.clients.records import record_warning
from app.text.phrases import dotted
from app.text.prediction import family as words
from app.text.prediction.result import nothing_to_regain
from core.errors import UserError
from core.prediction.result import Result
from db.clinic import Clinic
from db.records.assessments import Record


def family_page(clinic: Clinic, record: Record, result: Result) -> Document:
    instrument, similar = clinic.instrument, result.similar
    if similar is None or similar.call is None:
        raise UserError(words.NO_ESTIMATE)
    page = Document(
        words.TITLE,
        dotted(record.client.title, str(record.date or ""), clinic.name),
        synthetic=clinic.synthetic,
        footer=f"Client {record.client.client_id}",
        one_page=True,
        large=True,
    )
    if record.ending:
        page.notice(record_warning(record))
    page.paragraph(words.introduction(similar))
    if nothing_to_regain(instrument, result):
        page.notice(words.RECOVERED, warning=False)

    page.heading(words.PEOPLE)
    page.paragraph(words.meaning(instrument), lead=words.headline(instrument, similar))
    # Discs did well and squares did not. Within each, fill tells neighbours apart in grey too.
    groups = [
        IconGroup(
            each.voters, words.key(each), each.tone, round=each.positive, filled=place % 2 == 0, fades=False
        )
        for place, each in enumerate(words.hundred(instrument, similar))
    ]
    page.pictures(IconArray("", groups), height=130)

    if forecast := similar.forecast:
        page.heading(words.SCORE)
        page.paragraph(" ".join(words.score(instrument, similar, forecast)))
        page.pictures(forecast_chart(instrument, forecast, words.MOST_PEOPLE), height=135)
        if lines := words.activities(instrument, forecast):
            page.heading(words.ACTIVITIES)
            page.bullets(lines)
    page.heading(words.LIMITS_HEADING)
    page.bullets(words.LIMITS)
    page.heading(words.QUESTIONS_HEADING)
    page.paragraph(words.QUESTIONS)
    return page
