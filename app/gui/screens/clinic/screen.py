"""The Clinic screen. A clinician sees only their own account."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from app.gui.screens.clinic.accounts import AccountsTab
from app.gui.screens.clinic.audit import AuditTab
from app.gui.screens.clinic.backups import BackupsTab
from app.gui.screens.clinic.password import PasswordTab
from app.gui.screens.clinic.workstations import WorkstationsTab
from app.gui.screens.exchange.panel import DataPanel
from app.gui.widgets.basics import ElidedLabel, Label, Lazy, Notice, column, panel, row
from app.gui.workspace import Workspace

# Each tab, and its page of the manual.
_TABS = {
    "Data": (DataPanel, "files"),
    "Accounts": (AccountsTab, "security"),
    "Audit log": (AuditTab, "security"),
    "Backups": (BackupsTab, "security"),
    "Workstations": (WorkstationsTab, "workstations"),
    "My password": (PasswordTab, "security"),
}
_IN_DEMO = "The demo is not encrypted and has no passwords. This tab works in a clinic of your own."


class ClinicScreen(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        clinic = workspace.clinic
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Clinic")
        for name in _TABS if clinic.user.role == "supervisor" else ["My password"]:
            self.tabs.addTab(Lazy(partial(_page, name, workspace)), name)
        where = "on a server" if clinic.folder is None else "encrypted" if clinic.key else "not encrypted"
        about = ElidedLabel(f"{clinic.name} · {clinic.instrument.title} · {where}", tone="muted")
        self.setLayout(column(row(Label("Clinic", "title"), (about, 1), spacing=12), self.tabs, margin=12))

    @property
    def help_page(self) -> str:
        return _TABS[self.tabs.tabText(self.tabs.currentIndex())][1]


def _page(name: str, workspace: Workspace) -> QWidget:
    tab = _TABS[name][0](workspace)
    usable = workspace.clinic.key is not None or name in ("Data", "Audit log")
    tab.setEnabled(usable)
    page = panel(column(Notice("" if usable else _IN_DEMO), (tab, 1), spacing=10))
    page.setContentsMargins(0, 10, 0, 0)
    return page
