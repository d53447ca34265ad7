"""Signing in from the command line. A password is typed or comes from the environment, never an option."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from getpass import getpass
from pathlib import Path
from typing import TypeVar

from app.cli.console import note, show_progress
from app.text.clinic.backups import daily_problem
from core.errors import UserError
from db.access.opening import open_clinic
from db.backup.read import BackupLoginError
from db.backup.write import back_up_daily
from db.clinic import Clinic
from db.engine.folders import default_location
from db.engine.keys import Login
from db.engine.server import ServerPasswordError

T = TypeVar("T")
PASSWORD = "REHABLENS_PASSWORD"
BACKUP_PASSWORD = "REHABLENS_BACKUP_PASSWORD"


def add_clinic_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--clinic",
        metavar="DIR",
        default=SUPPRESS,  # or it would wipe out one given before the command's name
        help="the clinic's folder or PostgreSQL URL (default: the one in your data folder)",
    )
    parser.add_argument(
        "--user", metavar="NAME", help=f"who signs in; the password is asked for, or read from {PASSWORD}"
    )


@contextmanager
def signed_in(args: Namespace, login: Login | None = None) -> Iterator[Clinic]:
    """The day's first command ends with the daily backup, since the window may never be opened."""
    opened = with_server_password(login or login_from(args), partial(open_clinic, location_from(args)))
    with closing(opened) as clinic:
        yield clinic
        try:
            back_up_daily(clinic, show_progress)
        except UserError as error:
            note(daily_problem(str(error)))


def location_from(args: Namespace) -> str:
    return args.clinic or default_location()


def login_from(args: Namespace, *, new: bool = False) -> Login:
    if args.demo:
        raise UserError("This command works on a clinic of your own, not on the demo.")
    if not args.user:
        raise UserError("Say who is signing in, with --user NAME.")
    password = read_secret(f"New password for {args.user}" if new else f"Password for {args.user}", PASSWORD)
    if new and password != read_secret("The same again", PASSWORD):
        raise UserError("The two passwords differ.")
    return Login(args.user, password)


def with_server_password(login: Login, work: Callable[[Login], T]) -> T:
    """Do the work; if a database server wants a password of its own, ask for that and do it again."""
    try:
        return work(login)
    except ServerPasswordError as error:
        if not can_ask():
            raise UserError(f"{error} Put it in PostgreSQL's password file or in PGPASSWORD.") from None
    return work(replace(login, server_password=_ask("Password of the database server's role")))


def add_backup_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the backup")
    add_clinic_options(parser)
    parser.add_argument(
        "--backup-user",
        metavar="NAME",
        help=f"a supervisor of the backup, if --user does not open it; see also {BACKUP_PASSWORD}",
    )


def with_backup_login(args: Namespace, login: Login, work: Callable[[Login], T]) -> T:
    """Try the user's own login on a backup, and only then ask for another."""
    try:
        return work(login)
    except BackupLoginError as error:
        name = args.backup_user
        if not (name or BACKUP_PASSWORD in os.environ):
            if not can_ask():
                raise UserError(f"{error} Give them with --backup-user and {BACKUP_PASSWORD}.") from None
            note(f"{error}\nThe backup's supervisor (nothing, to use its recovery key):")
            name = sys.stdin.readline().strip()
        elif name is None:
            name = login.name
    if BACKUP_PASSWORD not in os.environ and PASSWORD in os.environ:
        return work(Login(name, login.password))
    prompt = f"The backup's password for {name}" if name else "Its recovery key"
    return work(Login(name, read_secret(prompt, BACKUP_PASSWORD)))


def read_secret(prompt: str, variable: str) -> str:
    if variable in os.environ:
        return os.environ[variable]
    if not can_ask():
        raise UserError(
            f"{prompt} is needed. Set {variable}, or type it at a terminal with {PASSWORD} unset."
        )
    return _ask(prompt)


def can_ask() -> bool:
    """A script that has set the password must never be left waiting at a prompt."""
    return PASSWORD not in os.environ and sys.stdin is not None and sys.stdin.isatty()


def _ask(prompt: str) -> str:
    try:
        return getpass(f"{prompt}: ")
    except EOFError:
        raise UserError("Nothing was typed.") from None
