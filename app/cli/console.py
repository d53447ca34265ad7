"""What the commands share: their common options, and where results and notes go."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from core.errors import UserError
from core.instruments.instrument import BUILT_IN
from core.numbers import parse_count, parse_probability
from core.prediction.votes import DEFAULT_K
from core.sheets import Sheet, as_csv, as_json, as_records, as_text, save_sheet

T = TypeVar("T")


def option(parse: Callable[[str], T]) -> Callable[[str], T]:
    """Make one of core's parsers an argparse `type`, so that its message names the option."""

    def checked(text: str) -> T:
        try:
            return parse(text)
        except UserError as error:
            raise ArgumentTypeError(str(error)) from None

    return checked


def add_instrument_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--instrument",
        type=Path,
        metavar="NAME|FILE",
        help=f"{', '.join(BUILT_IN)} or a TOML file (default: {BUILT_IN[0]})",
    )


def add_knn_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--k",
        type=option(partial(parse_count, low=1)),
        default=DEFAULT_K,
        metavar="N",
        help="the number of neighbours (default: %(default)s)",
    )
    parser.add_argument(
        "--threshold",
        type=option(parse_probability),
        metavar="P",
        help="call positive at or above this, as 0.3 or 30%% (default: the base rate)",
    )


def add_output_options(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--format", choices=["table", "csv", "json"], default="table")
    where.add_argument("--output", type=Path, metavar="FILE", help="write a file, by its extension")


def emit(sheet: Sheet, args: Namespace) -> None:
    if args.output:
        save_sheet(sheet, args.output)
    elif args.format == "json":
        sys.stdout.write(as_json(as_records(sheet)))
    else:
        sys.stdout.write(as_csv(sheet) if args.format == "csv" else as_text(sheet))


def note(text: str) -> None:
    print(text, file=sys.stderr)


def show_progress(share: float) -> None:
    """A Progress for a terminal. The next line printed overwrites it."""
    if sys.stderr.isatty():
        print(f"{share:4.0%}" if share < 1 else "    ", end="\r", file=sys.stderr)
