"""`rehablens export`: a clinic's records as a cohort file, or one client's whole record."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.clinic.signin import add_clinic_options, signed_in
from app.cli.console import note, show_progress
from app.reports.whole_record import KINDS, save_whole_record
from app.text.access.rights import copied
from app.text.files.exporting import exported, written
from core.files.export.writing import EXPORT_KINDS, kind_of
from db.rights.entries import client_with_id
from db.transfer.exports import export_cohort


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="ending in .csv, .tsv, .xlsx or, for FHIR, .json"
    )
    parser.add_argument(
        "--identified", action="store_true", help="include real ids, names, birth dates and notes"
    )
    parser.add_argument(
        "--client", metavar="ID", help="instead, this client's whole record: to read as .pdf, or as data"
    )
    add_clinic_options(parser)


def run(args: Namespace) -> None:
    kind_of(args.file, EXPORT_KINDS if args.client is None else KINDS)  # before a password is asked for
    if args.client is not None:
        with signed_in(args) as clinic:
            save_whole_record(clinic, client_with_id(clinic, args.client), args.file)
        note(copied(args.file))
        return
    with signed_in(args) as clinic:
        rows = export_cohort(clinic, args.file, identified=args.identified, progress=show_progress)
    kind = exported(identified=args.identified, synthetic=clinic.synthetic)
    note(written(rows, kind, args.file))
