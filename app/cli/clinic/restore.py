"""`rehablens restore`"""

from argparse import ArgumentParser, Namespace

from app.cli.clinic.signin import add_backup_options, location_from, login_from, with_backup_login
from app.cli.console import note, show_progress
from app.text.clinic.backups import restored
from db.backup.restore import restore


def add_arguments(parser: ArgumentParser) -> None:
    add_backup_options(parser)


def run(args: Namespace) -> None:
    location, login = location_from(args), login_from(args)
    result = with_backup_login(
        args, login, lambda its: restore(args.file, location, login, its, show_progress)
    )
    note(restored(result))
