"""`rehablens predict`: the CAP and an estimate for each row of a file."""

from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from app.cli.console import (
    add_instrument_option,
    add_knn_options,
    add_output_options,
    emit,
    note,
    show_progress,
)
from app.cli.reading import (
    add_discharges_option,
    add_reading_options,
    read_file,
    stop_or_skip,
    with_discharge_file,
)
from app.text.files.agreement import agreement_notes
from app.text.instruments.names import reconstruction_note
from app.text.prediction.predicting import notes
from core.files.predicting import parts_needed, predict_file
from core.instruments.instrument import load_instrument
from core.prediction.methods import METHODS
from core.saving import refuse_to_overwrite


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("new", type=Path, metavar="NEW", help="a cohort file of the clients to predict for")
    parser.add_argument(
        "--reference", type=Path, required=True, metavar="COHORT", help="a cohort file of past clients"
    )
    add_instrument_option(parser)
    add_knn_options(parser)
    parser.add_argument(
        "--method", choices=METHODS, default="knn", help="what fills the knn columns (default: %(default)s)"
    )
    add_output_options(parser)
    add_discharges_option(parser)
    add_reading_options(parser)
    parser.add_argument(
        "--new-code",
        action="append",
        default=[],
        metavar="PARTS:VALUE=CODE",
        help="read a local code in NEW; --code is for the reference only",
    )


def run(args: Namespace) -> None:
    refuse_to_overwrite(args.output, args.new, args.reference, args.discharges)
    instrument, method = load_instrument(args.instrument), METHODS[args.method]
    # Each file has its own codes: an old system's 1 for “no” must not turn a new client's “yes”.
    for_new = Namespace(**vars(args) | {"code": args.new_code, "code_option": "--new-code"})
    new = read_file(args.new, instrument, for_new, parts=parts_needed(method))
    stop_or_skip(new.problems, for_new)
    for text in agreement_notes(new):
        note(f"  {text}")
    past = read_file(args.reference, instrument, args)
    reference = with_discharge_file(past, args, new)
    del past  # its cells take as much memory again as the cohort
    found = predict_file(
        new,
        reference,
        method,
        k=args.k,
        threshold=args.threshold,
        today=date.today(),
        progress=show_progress,
    )
    for text in notes(instrument, method, args.k, found):
        note(text)
    if remark := reconstruction_note(instrument):
        note(remark)
    emit(found.sheet, args)
