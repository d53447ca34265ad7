"""A signed record on paper, or as a file."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from app.gui.widgets.printing import print_document, save_document
from app.reports.document import Document
from app.reports.family import family_page
from app.reports.summary import summary
from core.prediction.result import Result
from db.clinic import Clinic
from db.records.assessments import Record
from db.records.timeline import Background


@dataclass(frozen=True)
class Handouts:
    parent: QWidget
    clinic: Clinic
    record: Record
    result: Result
    past: Background

    def print_summary(self) -> None:
        print_document(self.parent, self._summary())

    def save_summary(self) -> None:
        save_document(self.parent, self._summary(), f"Assessment summary {self.record.content.date}".strip())

    def print_for_family(self) -> None:
        print_document(self.parent, family_page(self.clinic, self.record, self.result))

    def _summary(self) -> Document:
        return summary(self.clinic, self.record, self.result, self.past.previous, self.past.referrals)
