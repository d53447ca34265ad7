"""`rehablens backup`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.clinic.signin import add_clinic_options, signed_in
from app.cli.console import note, show_progress
from app.text.clinic.backups import written
from db.backup.write import back_up


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, nargs="?", metavar="FILE", help="where to write it (default: the backup folder)"
    )
    add_clinic_options(parser)


def run(args: Namespace) -> None:
    with signed_in(args) as clinic:
        path = back_up(clinic, args.file, show_progress)
    note(written(path, synthetic=clinic.synthetic))
