"""`rehablens demo-cohort`: a synthetic cohort file."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from app.cli.console import add_instrument_option, note, option, show_progress
from app.text.synthetic import COHORT_WRITTEN
from core.files.export.writing import kind_of, write_cohort
from core.instruments.instrument import load_instrument, rai_hc
from core.numbers import counted, parse_count
from core.records.synthetic.cohorts import DEMO_ROWS, MAX_ROWS, synthetic_cohort
from core.records.synthetic.simulation import SEED, simulate
from core.saving import replacing


def add_arguments(parser: ArgumentParser) -> None:
    rows = option(partial(parse_count, low=1, high=MAX_ROWS))
    parser.add_argument("--rows", type=rows, default=DEMO_ROWS, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--seed", type=option(parse_count), default=SEED, metavar="N", help="default: %(default)s"
    )
    parser.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="ending in .csv, .tsv or .xlsx"
    )
    parser.add_argument(
        "--histories",
        action="store_true",
        help="several visits and discharges for each of N clients, with outcomes left to the rule",
    )
    add_instrument_option(parser)


def run(args: Namespace) -> None:
    kind, instrument = kind_of(args.output), load_instrument(args.instrument)
    with replacing(args.output) as partial_file:
        if instrument == rai_hc() and not args.histories:
            cohort = synthetic_cohort(args.rows, args.seed)
        else:  # only RAI-HC has a model of one row for each client
            cohort = simulate(args.rows, args.seed, instrument=instrument)
        write_cohort(cohort, partial_file, kind, identified=True, progress=show_progress)
    note(COHORT_WRITTEN.format(clients=counted(args.rows, "synthetic client"), path=args.output))
