"""`rehablens demo-cohort`: a synthetic cohort file."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from app.cli.console import note, option, show_progress
from core.files.export.writing import kind_of, write_cohort
from core.numbers import counted, parse_count
from core.records.synthetic import DEMO_ROWS, DEMO_SEED, MAX_ROWS, synthetic_cohort
from core.saving import replacing


def add_arguments(parser: ArgumentParser) -> None:
    rows = option(partial(parse_count, low=1, high=MAX_ROWS))
    parser.add_argument("--rows", type=rows, default=DEMO_ROWS, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--seed", type=option(parse_count), default=DEMO_SEED, metavar="N", help="default: %(default)s"
    )
    parser.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="ending in .csv, .tsv or .xlsx"
    )


def run(args: Namespace) -> None:
    kind = kind_of(args.output)
    with replacing(args.output) as partial_file:
        cohort = synthetic_cohort(args.rows, args.seed)
        write_cohort(cohort, partial_file, kind, identified=True, progress=show_progress)
    note(f"Wrote {counted(args.rows, 'synthetic client')} to {args.output}. None of them is a real person.")
