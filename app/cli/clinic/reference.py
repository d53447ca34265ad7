"""`rehablens reference`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.clinic.signin import add_clinic_options, read_secret, signed_in
from app.cli.console import note
from app.text.clinic.workstations import now_in_use, sent
from app.text.commands import CODE_OPENS_IT
from db.transfer.reference_file import receive_reference, send_reference

CODE = "REHABLENS_TRANSFER_CODE"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "direction",
        choices=["send", "receive"],
        help=f"send prints the file's transfer code; receive asks for it, or reads {CODE}",
    )
    parser.add_argument("file", type=Path, metavar="FILE")
    add_clinic_options(parser)


def run(args: Namespace) -> None:
    with signed_in(args) as clinic:
        if args.direction == "receive":
            note(now_in_use(receive_reference(clinic, args.file, read_secret("The transfer code", CODE))))
            return
        code = send_reference(clinic, args.file)
    note(sent(args.file, synthetic=clinic.synthetic))
    note(CODE_OPENS_IT)
    print(code)
