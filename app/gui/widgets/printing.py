"""Sending a Document to a printer or a PDF file."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.gui.widgets.basics import Button, form, panel, row
from app.gui.widgets.dialogs import Dialog, choose_target, tell
from app.gui.widgets.inputs import Choice
from app.gui.widgets.jobs import Job, Work, task
from app.reports.document import Document
from app.text.window import NO_PRINTER
from core.errors import UserError

# These open a Save dialog of Windows' own, which the lock cannot hide.
_NOT_PRINTERS = ("Microsoft Print to PDF", "Microsoft XPS Document Writer")


def save_document(parent: QWidget, document: Document, name: str) -> None:
    def save(path: Path) -> None:
        job = Job(parent, partial(tell, parent, "The PDF was not saved"))
        job.start(task(document.save_pdf, path), lambda _: job.deleteLater())

    choose_target(parent, name, {"pdf": "PDF"}, save)


def print_document(parent: QWidget, document: Document) -> None:
    _PrintDialog(parent, document).open()


class _PrintDialog(Dialog):
    """Ours, because the lock cannot hide the system's."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        self._parent, self._document = parent, document
        self._printer: Choice[str] = Choice("Printer", {})
        self._copies = Choice("Copies", {n: str(n) for n in range(1, 11)})
        self._choices = panel(row(form(self._printer, self._copies)))
        super().__init__(parent, "Print", self._choices, action="Print")
        self.buttons.insertWidget(0, Button("Save as PDF…", self._save))
        self.job.start(task(_printers), self._offer)  # looking for them can be slow

    def work(self) -> Work[None]:
        return task(_print, self._document, self._printer.value(), self._copies.value())

    def _offer(self, printers: list[str]) -> None:
        self._printer.set_options({name: name for name in printers})
        self.confirm.setFocus()
        if not printers:
            self._choices.hide()
            self.confirm.setEnabled(False)
            self.error.say(NO_PRINTER, "warn")

    def _save(self) -> None:
        self.accept()
        save_document(self._parent, self._document, self._document.title)


def _printers() -> list[str]:
    """The default one first."""
    from PySide6.QtPrintSupport import QPrinterInfo

    names = [name for name in QPrinterInfo.availablePrinterNames() if name not in _NOT_PRINTERS]
    return sorted(names, key=QPrinterInfo.defaultPrinterName().__ne__)


def _print(document: Document, name: str, copies: int) -> None:
    from PySide6.QtPrintSupport import QPrinter, QPrinterInfo

    found = QPrinterInfo.printerInfo(name)
    if found.isNull():
        raise UserError(f"The printer {name} is no longer there.")
    printer = QPrinter(found, QPrinter.PrinterMode.HighResolution)
    printer.setDocName("RehabLens")  # everyone who shares the printer can read its queue
    # Not every driver can make copies itself.
    for _ in range(copies):
        document.print(printer)
