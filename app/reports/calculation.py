"""The printout of what the calculator shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from app.charts.painting import Picture
from app.charts.spec import Chart
from app.reports.document import Document
from app.text.calculator.findings import Findings
from app.text.calculator.scenario import TOPICS, provenance
from app.text.phrases import dotted
from app.text.prediction.basis import CAUTION
from app.text.table import Heading, ResultTable
from core.bayes.inputs import Inputs
from core.bayes.scenario import Scenario


@dataclass(frozen=True)
class Shown:
    """All that a page of the calculator shows at one moment."""

    scenario: Scenario[Inputs]
    findings: Findings
    pictures: Sequence[Picture | str]


def calculation_document(shown: Shown) -> Document:
    scenario, findings = shown.scenario, shown.findings
    subtitle = dotted(date.today().isoformat(), provenance(scenario))
    document = Document(f"Calculator: {TOPICS[scenario.topic]}", subtitle, synthetic=scenario.synthetic)
    document.heading("Given")
    document.bullets(findings.given)
    document.heading("Result")
    for sentence in findings.sentences:
        document.paragraph(sentence)
    figures = [[each.text for each in findings.figures], [each.detail for each in findings.figures]]
    document.table(ResultTable("", [Heading(each.label) for each in findings.figures], figures))
    for line in _lines([each for each in shown.pictures if not isinstance(each, str)]):
        document.pictures(*line, height=200 if len(line) == 1 else 270)
    for table in findings.tables:
        if table.rows:
            document.heading(table.title)
            document.table(table)
    if scenario.origin and scenario.origin.from_form:
        document.paragraph(CAUTION, small=True)
    return document


def _lines(pictures: list[Picture]) -> list[list[Picture]]:
    """Two to a line at most. Of three, a chart gets a line to itself."""
    split = 1 if len(pictures) == 3 and isinstance(pictures[0], Chart) else 2
    return [line for line in (pictures[:split], pictures[split:]) if line]
