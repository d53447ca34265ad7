"""What one method learned, as a section of the evaluation report."""

from app.charts.effects import effect_charts
from app.charts.profiles import profile_chart
from app.reports.document import Document
from app.text.prediction import learned as words
from core.instruments.instrument import Instrument
from core.prediction.methods.learned import FoundRule, Gallery, Learned, Regression
from core.prediction.points.search import Nearness

_ACROSS = 4


def add_learned(document: Document, instrument: Instrument, learned: Learned) -> None:
    """The section has its own heading."""
    title, text = words.introduction(instrument, learned)
    document.heading(title)
    document.paragraph(text)
    match learned:
        case Nearness() | Regression():
            charts = effect_charts(instrument, learned.points, intervals=isinstance(learned, Regression))
            for start in range(0, len(charts), _ACROSS):
                document.charts(*charts[start : start + _ACROSS], height=100, across=_ACROSS)
            if table := words.combinations(instrument, learned.points):
                document.table(table, title=table.title)
        case Gallery():
            document.paragraph(" · ".join(words.usual_lines(instrument, learned)), lead=words.USUAL)
            chart, height = profile_chart(instrument, learned)
            document.charts(chart, height=height)
        case FoundRule():
            for rule, name in words.rule_titles(instrument, learned).items():
                for number, (needs, answers) in enumerate(words.clauses(instrument, rule)):
                    document.paragraph(needs, lead="" if number else f"{name}.")
                    document.bullets(answers)
            document.table(words.accuracy(instrument, learned))
