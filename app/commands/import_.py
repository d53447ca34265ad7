"""`rehablens import`: add a cohort file to a clinic."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.commands.console import note, show_progress
from app.commands.reading import (
    add_reading_options,
    choices_of,
    read_file,
    refuse_to_overwrite,
    require_headings,
    sound_cohort,
)
from app.commands.signin import add_clinic_options, signed_in
from core.numbers import counted
from core.sheets import save_sheet
from db.imports import import_cohort, preview_import, remember_choices, remembered_choices


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a cohort file: CSV, TSV or Excel")
    parser.add_argument("--dry-run", action="store_true", help="say what would be added, and add nothing")
    parser.add_argument("--problems", type=Path, metavar="FILE", help="save the wrong rows to this file")
    add_clinic_options(parser)
    add_reading_options(parser)


def run(args: Namespace) -> None:
    refuse_to_overwrite(args.problems, args.file)
    with signed_in(args) as clinic:
        choices = choices_of(args, clinic.instrument, remembered_choices(clinic))
        reading = read_file(args.file, clinic.instrument, args, choices)
        require_headings(args, reading)
        reading, tally = preview_import(clinic, reading, show_progress)
        if args.problems and reading.problems:
            save_sheet(reading.problems.sheet(), args.problems)
            note(f"  Saved the wrong rows to {args.problems}.")
        cohort = sound_cohort(reading, args)
        if not args.dry_run:
            tally = tally and import_cohort(clinic, cohort, args.file.name, show_progress)
            remember_choices(clinic, choices)
    already = f" Already present: {counted(tally.present, 'assessment')}." if tally.present else ""
    note(f"{'Would add' if args.dry_run else 'Added'} {tally or 'nothing'}.{already}")
