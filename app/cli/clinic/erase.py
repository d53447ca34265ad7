"""`rehablens erase`"""

import sys
from argparse import ArgumentParser, Namespace

from app.cli.clinic.signin import add_clinic_options, signed_in
from app.cli.console import note
from app.text.access import rights as words
from core.errors import UserError
from db.rights.copies import copies_of
from db.rights.entries import client_with_id
from db.rights.erasure import erase_client


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("client", metavar="ID", help="the client's id")
    parser.add_argument(
        "--reason", required=True, metavar="TEXT", help="for the audit log; without their name"
    )
    parser.add_argument("--yes", action="store_true", help="do not ask first")
    add_clinic_options(parser)


def run(args: Namespace) -> None:
    with signed_in(args) as clinic:
        client = client_with_id(clinic, args.client)
        copies = copies_of(clinic, client)
        if not args.yes:
            _confirm(words.erasing(copies), copies.client.client_id)
        scrubbed = erase_client(clinic, client, args.reason)
        note(words.erased(scrubbed=scrubbed))
        lines = words.still_held(copies, on_server=clinic.folder is None)
        print(words.COPIES if lines else words.NO_COPIES, *(f"  {line}" for line in lines), sep="\n")
        print(words.WORKSTATIONS)


def _confirm(effect: str, client_id: str) -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise UserError("Nothing was erased. Confirm it at a terminal, or give --yes.")
    note(f"{effect}\n{words.TYPE_THE_ID.format(client_id=client_id)}")
    if sys.stdin.readline().strip() != client_id:
        raise UserError("Nothing was erased.")
