"""The Accounts tab: who may sign in, the idle lock and the recovery key."""

from collections.abc import Callable
from functools import partial

from app.gui.screens.access.prompts import NewPassword, recovery_key_dialog
from app.gui.screens.clinic.tab import Tab, topic
from app.gui.widgets.basics import Button, Card, Label, Piece, column, form, panel, row
from app.gui.widgets.dialogs import Prompt
from app.gui.widgets.inputs import Choice, TextInput
from app.gui.widgets.tables import Column, Table
from app.gui.workspace import Workspace
from core.numbers import counted
from core.progress import Progress
from db.access import accounts
from db.access.accounts import Account
from db.clinic import Role

_ROLES: dict[Role, str] = {"clinician": "Clinician", "supervisor": "Supervisor"}
_DUTIES = {
    "clinician": "Find clients, assess them and use the calculator",
    "supervisor": "Assess, and also import, export, evaluate, publish and manage the clinic",
}
_COLUMNS: list[Column[Account]] = [
    Column("User name", lambda account: account.name),
    Column("Role", lambda account: _ROLES[account.role]),
    Column(
        "State",
        lambda account: "Disabled" if account.disabled else "Active",
        tone=lambda account: "muted" if account.disabled else "text",
    ),
    Column("May", lambda account: "" if account.disabled else _DUTIES[account.role], stretch=True),
]


class AccountsTab(Tab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._table = Table("Accounts", _COLUMNS)
        self._reset = Button("Set a password…", self._reset_password)
        self._role = Button("Change role…", self._change_role)
        self._disable = Button("Disable…", self._disable_account, "danger")
        buttons = self._reset, self._role, self._disable, Button("Add an account…", self._add, "primary")
        self._idle = Choice(
            "Lock when idle for", {n: counted(n, "minute") for n in (1, 2, 5, 10, 15, 30, 60)}
        )
        cards = row(
            topic(
                "Idle lock",
                "An unattended window hides everything until its password is given. Ctrl+L locks it at once.",
                Label(self._idle.accessibleName()),
                self._idle,
            ),
            topic(
                "Recovery key",
                "It sets a new password when no supervisor can sign in. Replace it if it is lost or seen.",
                Button("Replace the recovery key…", self._replace_key),
            ),
            spacing=10,
        )
        self.setLayout(
            column(self.notice, (Card("Accounts", self._table, extras=buttons), 1), panel(cards), spacing=10)
        )
        self._table.selected.connect(self._select)
        self._idle.activated.connect(self._set_idle)
        self._select(None)

    def load(self) -> None:
        clinic = self.clinic
        self.loading.start(
            lambda progress: (accounts.list_accounts(clinic), accounts.idle_minutes(clinic)), self._show
        )

    def _show(self, loaded: tuple[list[Account], int]) -> None:
        self._table.show_rows(loaded[0])
        self._idle.set_value(loaded[1])

    def _select(self, account: Account | None) -> None:
        self._reset.setEnabled(account is not None and account.id != self.clinic.user.id)
        for button in (self._role, self._disable):
            button.setEnabled(account is not None and not account.disabled)

    def _chosen(self) -> Account:
        account = self._table.current()
        assert account
        return account

    def _prompt(
        self, title: str, *pieces: Piece, action: str, call: Callable[[], Callable[[], object]], said: str
    ) -> None:
        """`call` reads the inputs, and returns the action to take."""

        def prepare() -> Callable[[Progress], str]:
            act = call()

            def work(progress: Progress) -> str:
                act()
                return said

            return work

        Prompt(self, title, *pieces, action=action, prepare=prepare, then=self.report).open()

    def _add(self) -> None:
        clinic = self.clinic
        name, role, password = TextInput("User name"), Choice("Role", _ROLES), NewPassword("First password")
        self._prompt(
            "Add an account",
            form(name, role, *password.inputs),
            action="Add",
            call=lambda: partial(accounts.add_account, clinic, name.text(), role.value(), password.value()),
            said="The account is added. Ask its user to choose their own password, under Clinic.",
        )

    def _reset_password(self) -> None:
        clinic, account, password = self.clinic, self._chosen(), NewPassword()
        text = "This enables the account again." if account.disabled else "The present one stops working."
        self._prompt(
            f"Set a password for {account.name}",
            Label(text, wrap=True),
            form(*password.inputs),
            action="Set the password",
            call=lambda: partial(accounts.reset_password, clinic, account, password.value()),
            said=f"{account.name} can sign in with the new password.",
        )

    def _change_role(self) -> None:
        clinic, account = self.clinic, self._chosen()
        role: Role = "clinician" if account.role == "supervisor" else "supervisor"
        self._prompt(
            f"Make {account.name} a {role}?",
            Label(f"A {role} may: {_DUTIES[role].lower()}.", wrap=True),
            action="Change the role",
            call=lambda: partial(accounts.set_role, clinic, account, role),
            said=f"{account.name} is now a {role}.",
        )

    def _disable_account(self) -> None:
        clinic, account = self.clinic, self._chosen()
        self._prompt(
            f"Disable {account.name}?",
            Label(
                "Their password stops working at once. All that they signed stays, under their name.",
                wrap=True,
            ),
            action="Disable",
            call=lambda: partial(accounts.disable_account, clinic, account),
            said=f"{account.name} is disabled. Setting a password enables the account again.",
        )

    def _set_idle(self) -> None:
        clinic, minutes = self.clinic, self._idle.value()
        said = f"Windows now lock when idle for {counted(minutes, 'minute')}."
        self.saving.start(
            lambda progress: accounts.set_idle_minutes(clinic, minutes), lambda _: self.report(said)
        )

    def _replace_key(self) -> None:
        clinic, password = self.clinic, TextInput("Your password", secret=True)

        def prepare() -> Callable[[Progress], str]:
            typed = password.text()
            return lambda progress: accounts.replace_recovery_key(clinic, typed)

        text = Label(
            "The present key will no longer open the clinic. It still opens the backups made so far.",
            wrap=True,
        )
        Prompt(
            self,
            "Replace the recovery key?",
            text,
            form(password),
            action="Replace",
            prepare=prepare,
            then=self._show_key,
        ).open()

    def _show_key(self, code: str) -> None:
        recovery_key_dialog(self, self.clinic.name, code).open()
