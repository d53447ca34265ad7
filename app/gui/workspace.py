"""What the screens of one window share, and how they reach each other."""

from PySide6.QtCore import QObject, Signal

from app.gui.widgets.jobs import Job
from core.prediction.reference import Reference
from core.prediction.result import warm_up
from db.analysis.votes import ReferenceInUse, reference_in_use
from db.clinic import Clinic


class Workspace(QObject):
    records_changed = Signal()  # clients, assessments or discharges were added or retired
    reference_changed = Signal()
    failed = Signal(str)  # for the window to show, where no screen is the right place

    # Requests to show another screen.
    show_client = Signal(object)  # a client's UUID
    show_assessment = Signal(object)  # a db.records.drafts.Draft or a db.records.assessments.Record
    show_calculator = Signal(object)  # a core.stats.measured.Prefill
    show_import = Signal()
    # Close the clinic and go back to the entrance. It carries a RestoreWanted, or None.
    leave = Signal(object)
    erased = Signal(object)  # the UUIDs of a client's entries
    reopen = Signal(object)  # build the window anew on this Clinic, whose instrument was corrected

    def __init__(self, clinic: Clinic, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.clinic = clinic
        self.reference: Reference | None = None
        self.reference_loaded = False
        self._voting: ReferenceInUse | None = None
        self._loading = Job(self, self.failed)
        self.records_changed.connect(self.reload_reference)  # a merge or a move can take away a vote

    def reload_reference(self) -> None:
        """Call this after publishing, or after anything else that may change the reference in use."""
        clinic, known = self.clinic, self._voting
        self._loading.start(lambda progress: _warmed(reference_in_use(clinic, known)), self._use)

    def _use(self, voting: ReferenceInUse | None) -> None:
        self._voting, reference = voting, voting.reference if voting else None
        if reference is not self.reference or not self.reference_loaded:
            self.reference, self.reference_loaded = reference, True
            self.reference_changed.emit()


def _warmed(voting: ReferenceInUse | None) -> ReferenceInUse | None:
    """Have the voter build its tables here, and not at the first key press."""
    if voting:
        warm_up(voting.reference)
    return voting
