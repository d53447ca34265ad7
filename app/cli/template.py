"""`rehablens template`: a blank cohort file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.console import add_instrument_option, note
from app.reports.template import save_template
from app.text.files.exporting import TEMPLATE_SAVED
from core.errors import UserError
from core.instruments.instrument import load_instrument


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="ending in .xlsx, .csv or .tsv"
    )
    add_instrument_option(parser)


def run(args: Namespace) -> None:
    if args.output.exists():
        raise UserError(f"{args.output} exists, and may have been filled in. Choose another name.")
    save_template(load_instrument(args.instrument), args.output)
    note(TEMPLATE_SAVED.format(path=args.output))
