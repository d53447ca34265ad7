"""`rehablens merge`"""

from argparse import ArgumentParser, Namespace
from functools import partial

from app.cli.clinic.signin import add_backup_options, login_from, signed_in, with_backup_login
from app.cli.console import note, show_progress
from app.text import commands as words
from app.text.clinic.workstations import changes, origin, remarks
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
        what = f"{origin(merged)}: {changes(merged)}"
        note(words.WOULD_MERGE.format(what=what) if args.preview else words.MERGED.format(what=what))
    else:
        note(words.NOTHING_TO_MERGE.format(origin=origin(merged)))
    for remark in remarks(merged):
        note(remark)
    if merged.conflicts and not args.preview:
        note(words.CHOOSE_IN_WINDOW)
