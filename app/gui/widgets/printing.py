"""Sending a Document to a printer or a PDF file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from app.gui.widgets.dialogs import choose_target, tell
from app.gui.widgets.jobs import Job
from app.reports.document import Document


def save_document(parent: QWidget, document: Document, name: str) -> None:
    def save(path: Path) -> None:
        job = Job(parent)
        job.failed.connect(partial(tell, parent, "The PDF was not saved"))
        job.start(lambda progress: document.save_pdf(path), lambda _: job.deleteLater())

    choose_target(parent, name, {"pdf": "PDF"}, save)


def print_document(parent: QWidget, document: Document) -> None:
    from PySide6.QtPrintSupport import QPrintDialog, QPrinter  # it looks for printers, which can be slow

    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    dialog = QPrintDialog(printer, parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: document.print(printer))
    dialog.show()
