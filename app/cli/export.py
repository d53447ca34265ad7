"""`rehablens export`: a clinic's records as a cohort file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.console import note, show_progress
from app.cli.signin import add_clinic_options, signed_in
from app.text.files.importing import exported
from core.files.export.writing import kind_of
from core.numbers import counted
from db.transfer.exports import export_cohort


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="ending in .csv, .tsv, .xlsx or, for FHIR, .json"
    )
    parser.add_argument(
        "--identified", action="store_true", help="include real ids, names, birth dates and notes"
    )
    add_clinic_options(parser)


def run(args: Namespace) -> None:
    kind_of(args.file)  # before a password is asked for
    with signed_in(args) as clinic:
        rows = export_cohort(clinic, args.file, identified=args.identified, progress=show_progress)
    kind = exported(identified=args.identified, synthetic=clinic.synthetic)
    note(f"Wrote {counted(rows, f'{kind} row')} to {args.file}. The file is not encrypted.")
