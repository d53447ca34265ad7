"""The Accounts tab: who may sign in, the idle lock and the recovery key."""

from collections.abc import Callable
from functools import partial

from app.gui.screens.access.prompts import NewPassword, recovery_key_dialog
from app.gui.screens.clinic.cover import Taker
from app.gui.screens.tab import Tab, side_by_side, topic
from app.gui.widgets.basics import Button, Card, Label, Notice, Piece, column, form, row
from app.gui.widgets.dialogs import Prompt
from app.gui.widgets.inputs import Choice, TextInput
from app.gui.widgets.jobs import Work, task
from app.gui.widgets.tables import Column, RowButton, Table
from app.gui.workspace import Workspace
from app.text.access import accounts as words
from app.text.access import keys
from app.text.clients.cover import still_has
from core.numbers import counted
from db.access import accounts
from db.access.accounts import Account, PendingKeys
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
        self._table = table = Table("Accounts", _COLUMNS)
        me = self.clinic.user.id
        buttons = (
            RowButton("Set a password…", table, self._reset_password, applies=lambda each: each.id != me),
            RowButton("Change role…", table, self._change_role, applies=lambda each: not each.disabled),
            RowButton("Disable…", table, self._disable, "danger", applies=lambda each: not each.disabled),
            Button("Add an account…", self._add, "primary"),
        )
        self._idle: Choice[int] = Choice("Lock when idle for", {})
        self._idle.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        topics = side_by_side(
            topic("Idle lock", words.IDLE_LOCK, Label(self._idle.accessibleName()), self._idle),
            topic("Recovery key", words.RECOVERY_KEY, Button("Replace the recovery key…", self._replace_key)),
            topic("Clinic's key", keys.ABOUT, Button("Change the key now", self._change_key)),
        )
        self._pending = Notice(tone="warn")
        self._confirm = Button("Confirm the recovery key…", self._confirm_key)
        self._confirm.hide()
        listed = Card("Accounts", self._table, extras=buttons)
        pending = row((self._pending, 1), self._confirm)
        self.setLayout(column(self.notice, pending, (listed, 1), topics, spacing=10))
        self._idle.activated.connect(self._set_idle)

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

    def _show(self, loaded: tuple[list[Account], int, PendingKeys]) -> None:
        listed, minutes, pending = loaded
        self._table.show_rows(listed)
        self._idle.set_options({n: counted(n, "minute") for n in sorted({*_IDLE_MINUTES, minutes})})
        self._idle.set_value(minutes)
        self._pending.say(" ".join(keys.still_pending(pending)))
        self._confirm.setVisible(pending.recovery_key)

    def _prompt(
        self, title: str, *pieces: Piece, action: str, prepare: Callable[[], Work[object]], said: str
    ) -> None:
        Prompt(self, title, *pieces, action=action, prepare=prepare, then=lambda _: self.report(said)).open()

    def _add(self) -> None:
        clinic = self.clinic
        name = TextInput("User name")
        role = Choice("Role", words.ROLES)
        password = NewPassword("First password")
        self._prompt(
            "Add an account",
            form(name, role, *password.inputs),
            action="Add",
            prepare=lambda: task(accounts.add_account, clinic, name.text(), role.value(), password.value()),
            said=words.ADDED,
        )

    def _reset_password(self, account: Account) -> None:
        clinic, password = self.clinic, NewPassword()
        text = words.ENABLES if account.disabled else words.REPLACES
        self._prompt(
            f"Set a password for {account.name}",
            Label(text, wrap=True),
            form(*password.inputs),
            action="Set the password",
            prepare=lambda: task(accounts.reset_password, clinic, account, password.value()),
            said=words.PASSWORD_SET.format(name=account.name),
        )

    def _change_role(self, account: Account) -> None:
        role: Role = "clinician" if account.role == "supervisor" else "supervisor"
        question, meaning, done = (text.format(name=account.name) for text in words.NEW_ROLE[role])
        self._prompt(
            question,
            Label(meaning, wrap=True),
            action="Change the role",
            prepare=lambda: task(accounts.set_role, self.clinic, account, role),
            said=done,
        )

    def _disable(self, account: Account) -> None:
        self.saving.start(task(workloads, self.clinic), partial(self._ask_to_disable, account))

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
            prepare=lambda: task(disable_and_hand_over, clinic, account, taker.chosen() if taker else None),
            said=words.DISABLED.format(name=account.name),
        )

    def _set_idle(self) -> None:
        minutes = self._idle.value()
        said = words.IDLE_SET.format(time=counted(minutes, "minute"))
        self.save(task(accounts.set_idle_minutes, self.clinic, minutes), said)

    def _change_key(self) -> None:
        self.save(partial(change_key, self.clinic), keys.CHANGED)

    def _confirm_key(self) -> None:
        clinic, code = self.clinic, TextInput("Recovery key")
        self._prompt(
            "Confirm the recovery key",
            Label(keys.CONFIRMING, wrap=True),
            form(code),
            action="Confirm",
            prepare=lambda: task(accounts.confirm_recovery_key, clinic, code.text()),
            said=keys.CONFIRMED,
        )

    def _replace_key(self) -> None:
        clinic, password = self.clinic, TextInput("Your password", secret=True)
        Prompt(
            self,
            "Replace the recovery key?",
            Label(words.REPLACING_KEY, wrap=True),
            form(password),
            action="Replace",
            prepare=lambda: task(accounts.replace_recovery_key, clinic, password.text()),
            then=self._show_key,
        ).open()

    def _show_key(self, code: str) -> None:
        recovery_key_dialog(self, self.clinic.name, code).open()
        self.load()
