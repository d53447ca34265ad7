"""The Clinic screen. A clinician sees only their own account."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QTabWidget, QWidget

from app.gui.screens.access.signature import SignatureTab
from app.gui.screens.clinic.accounts import AccountsTab
from app.gui.screens.clinic.audit import AuditTab
from app.gui.screens.clinic.backups import BackupsTab
from app.gui.screens.clinic.cover import CaseloadsTab
from app.gui.screens.clinic.password import PasswordTab
from app.gui.screens.clinic.workstations import WorkstationsTab
from app.gui.screens.exchange.tab import DataTab
from app.gui.screens.instrument.tab import InstrumentTab
from app.gui.widgets.basics import ElidedLabel, Label, Lazy, Notice, column, panel, row
from app.gui.widgets.synthetic import synthetic_labels
from app.gui.workspace import Workspace
from app.text.access.accounts import IN_DEMO


class _Tab(NamedTuple):
    caption: str
    build: Callable[[Workspace], QWidget]
    help_page: str
    for_clinicians: bool = False
    in_demo: bool = False


_TABS = (
    _Tab("Data", DataTab, "files", in_demo=True),
    _Tab("Instrument", InstrumentTab, "instruments", in_demo=True),
    _Tab("Caseloads", CaseloadsTab, "caseload", in_demo=True),
    _Tab("Accounts", AccountsTab, "security"),
    _Tab("Audit log", AuditTab, "security", in_demo=True),
    _Tab("Backups", BackupsTab, "backups"),
    _Tab("Workstations", WorkstationsTab, "workstations"),
    _Tab("My password", PasswordTab, "security", for_clinicians=True),
    _Tab("My signature", SignatureTab, "clinician", for_clinicians=True, in_demo=True),
)


class ClinicScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        clinic = workspace.clinic
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Clinic")
        self._offered = [tab for tab in _TABS if tab.for_clinicians or clinic.user.role == "supervisor"]
        for tab in self._offered:
            self.tabs.addTab(Lazy(partial(_page, tab, workspace)), tab.caption)
        where = "on a server" if clinic.folder is None else "encrypted" if clinic.key else "not encrypted"
        about = ElidedLabel(f"{clinic.name} · {clinic.instrument.title} · {where}", tone="muted")
        head = row(Label("Clinic", "title"), *synthetic_labels(clinic.synthetic), (about, 1), spacing=12)
        self.setLayout(column(head, self.tabs, margin=12))

    @property
    def help_page(self) -> str:
        return self._offered[self.tabs.currentIndex()].help_page


def _page(kind: _Tab, workspace: Workspace) -> QWidget:
    tab = kind.build(workspace)
    usable = workspace.clinic.key is not None or kind.in_demo
    tab.setEnabled(usable)
    page = panel(column(Notice("" if usable else IN_DEMO), (tab, 1), spacing=10))
    page.setContentsMargins(0, 10, 0, 0)
    return page
