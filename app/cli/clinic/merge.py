"""`rehablens merge`"""

from argparse import ArgumentParser, Namespace
from functools import partial

from app.cli.clinic.signin import add_backup_options, login_from, signed_in, with_backup_login
from app.cli.console import note, show_progress
from app.text.clinic.workstations import changes, remarks
from db.transfer.merge.merging import merge


def add_arguments(parser: ArgumentParser) -> None:
    add_backup_options(parser)
    parser.add_argument("--preview", action="store_true", help="say what it would add, and add nothing")


def run(args: Namespace) -> None:
    login = login_from(args)
    with signed_in(args, login) as clinic:
        work = partial(merge, clinic, args.file, preview=args.preview, progress=show_progress)
        merged = with_backup_login(args, login, work)
    if merged.rows:
        what = f"{merged.origin}: {changes(merged)}"
        note(f"Would merge {what}." if args.preview else f"Merged {what}.")
    else:
        note(f"The clinic already holds all of {merged.origin}.")
    for remark in remarks(merged):
        note(remark)
    if merged.conflicts and not args.preview:
        note("Choose in the window, under Clinic, Workstations.")
