"""The Accounts tab: who may sign in, the idle lock and the recovery key."""

from collections.abc import Callable
from functools import partial

from app.gui.screens.access.prompts import NewPassword, recovery_key_dialog
from app.gui.screens.clinic.cover import Taker
from app.gui.screens.tab import Tab, topic
from app.gui.widgets.basics import Button, Card, Label, Notice, Piece, column, form, panel, row
from app.gui.widgets.dialogs import Prompt
from app.gui.widgets.inputs import Choice, TextInput
from app.gui.widgets.tables import Column, Table
from app.gui.workspace import Workspace
from app.text.access import accounts as words
from app.text.access import keys
from app.text.clients.cover import still_has
from core.numbers import counted
from core.progress import Progress
from db.access import accounts
from db.access.accounts import Account, Pending
from db.access.keyring import change_key
from db.caseload.cover import Workload, disable_and_hand_over, workloads
from db.clinic import Role

_IDLE_MINUTES = (1, 2, 5, 10, 15, 30, 60)
_COLUMNS: list[Column[Account]] = [
    Column("User name", lambda account: account.name),
    Column("Role", lambda account: words.ROLES[account.role]),
    Column(
        "State",
        lambda account: "Disabled" if account.disabled else "Active",
        tone=lambda account: "muted" if account.disabled else "text",
    ),
    Column("May", lambda account: "" if account.disabled else words.DUTIES[account.role], stretch=True),
]


class AccountsTab(Tab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._table = Table("Accounts", _COLUMNS)
        self._reset = Button("Set a password…", self._reset_password)
        self._role = Button("Change role…", self._change_role)
        self._disable = Button("Disable…", self._disable_account, "danger")
        buttons = self._reset, self._role, self._disable, Button("Add an account…", self._add, "primary")
        self._idle: Choice[int] = Choice("Lock when idle for", {})
        self._idle.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        cards = row(
            topic(
                "Idle lock",
                words.IDLE_LOCK,
                Label(self._idle.accessibleName()),
                self._idle,
            ),
            topic(
                "Recovery key",
                words.RECOVERY_KEY,
                Button("Replace the recovery key…", self._replace_key),
            ),
            topic("Clinic's key", keys.ABOUT, Button("Change the key now", self._change_key)),
            spacing=10,
        )
        self._pending = Notice(tone="warn")
        self._confirm = Button("Confirm the recovery key…", self._confirm_key)
        self._confirm.hide()
        listed = Card("Accounts", self._table, extras=buttons)
        pending = row((self._pending, 1), self._confirm)
        self.setLayout(column(self.notice, pending, (listed, 1), panel(cards), spacing=10))
        self._table.selected.connect(self._select)
        self._idle.activated.connect(self._set_idle)
        self._select(None)

    def load(self) -> None:
        clinic = self.clinic
        self.loading.start(
            lambda _: (
                accounts.list_accounts(clinic),
                accounts.idle_minutes(clinic),
                accounts.pending_keys(clinic),
            ),
            self._show,
        )

    def _show(self, loaded: tuple[list[Account], int, Pending]) -> None:
        listed, minutes, pending = loaded
        self._table.show_rows(listed)
        self._idle.set_options({n: counted(n, "minute") for n in sorted({*_IDLE_MINUTES, minutes})})
        self._idle.set_value(minutes)
        self._pending.say(" ".join(keys.still_pending(pending)))
        self._confirm.setVisible(pending.recovery_key)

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
        name, role, password = (
            TextInput("User name"),
            Choice("Role", words.ROLES),
            NewPassword("First password"),
        )
        self._prompt(
            "Add an account",
            form(name, role, *password.inputs),
            action="Add",
            call=lambda: partial(accounts.add_account, clinic, name.text(), role.value(), password.value()),
            said=words.ADDED,
        )

    def _reset_password(self) -> None:
        clinic, account, password = self.clinic, self._chosen(), NewPassword()
        text = words.ENABLES if account.disabled else words.REPLACES
        self._prompt(
            f"Set a password for {account.name}",
            Label(text, wrap=True),
            form(*password.inputs),
            action="Set the password",
            call=lambda: partial(accounts.reset_password, clinic, account, password.value()),
            said=words.PASSWORD_SET.format(name=account.name),
        )

    def _change_role(self) -> None:
        clinic, account = self.clinic, self._chosen()
        role: Role = "clinician" if account.role == "supervisor" else "supervisor"
        question, meaning, done = (text.format(name=account.name) for text in words.NEW_ROLE[role])
        self._prompt(
            question,
            Label(meaning, wrap=True),
            action="Change the role",
            call=lambda: partial(accounts.set_role, clinic, account, role),
            said=done,
        )

    def _disable_account(self) -> None:
        clinic = self.clinic
        self.saving.start(lambda _: workloads(clinic), partial(self._ask_to_disable, self._chosen()))

    def _ask_to_disable(self, account: Account, loads: list[Workload]) -> None:
        clinic, pieces = self.clinic, list[Piece]([Label(words.DISABLING, wrap=True)])
        busy = (load for load in loads if load.clients or load.drafts)
        work = next((load for load in busy if load.clinician and load.clinician.id == account.id), None)
        taker = Taker(work, loads, "Nobody yet") if work else None
        if work and taker:
            pieces += [Label(still_has(work), "strong"), form(taker)]
        self._prompt(
            f"Disable {account.name}?",
            *pieces,
            action="Disable",
            call=lambda: partial(disable_and_hand_over, clinic, account, taker.chosen() if taker else None),
            said=words.DISABLED.format(name=account.name),
        )

    def _set_idle(self) -> None:
        clinic, minutes = self.clinic, self._idle.value()
        said = words.IDLE_SET.format(time=counted(minutes, "minute"))
        self.saving.start(
            lambda progress: accounts.set_idle_minutes(clinic, minutes), lambda _: self.report(said)
        )

    def _change_key(self) -> None:
        self.saving.start(partial(change_key, self.clinic), lambda _: self.report(keys.CHANGED))

    def _confirm_key(self) -> None:
        clinic, code = self.clinic, TextInput("Recovery key")
        self._prompt(
            "Confirm the recovery key",
            Label(keys.CONFIRMING, wrap=True),
            form(code),
            action="Confirm",
            call=lambda: partial(accounts.confirm_recovery_key, clinic, code.text()),
            said=keys.CONFIRMED,
        )

    def _replace_key(self) -> None:
        clinic, password = self.clinic, TextInput("Your password", secret=True)

        def prepare() -> Callable[[Progress], str]:
            typed = password.text()
            return lambda progress: accounts.replace_recovery_key(clinic, typed)

        text = Label(
            words.REPLACING_KEY,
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
        self.load()
