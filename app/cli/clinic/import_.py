"""`rehablens import`: add a cohort file to a clinic."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.cli.clinic.signin import add_clinic_options, signed_in
from app.cli.console import note, show_progress
from app.cli.reading import add_reading_options, choices_of, read_file, require_headings, sound_cohort
from app.text import commands as words
from app.text.files.importing import has_added, left_out
from core.numbers import counted
from core.saving import refuse_to_overwrite
from core.sheets import save_sheet
from db.analysis.references import current_reference, publish_default
from db.clinic import Clinic
from db.transfer.imports import import_cohort, plan_import, remember_choices, remembered_choices


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a cohort file: CSV, Excel, SPSS, Stata, SAS or FHIR"
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would be added, and add nothing")
    parser.add_argument("--problems", type=Path, metavar="FILE", help="save the wrong rows to this file")
    parser.add_argument(
        "--publish", action="store_true", help="then have the form predict from all of the clinic's cases"
    )
    add_clinic_options(parser)
    add_reading_options(parser)


def run(args: Namespace) -> None:
    refuse_to_overwrite(args.problems, args.file)
    with signed_in(args) as clinic:
        _import(clinic, args)  # apart, so that the file's memory is free again before publishing
        if not args.dry_run:
            _offer_to_publish(clinic, args)


def _import(clinic: Clinic, args: Namespace) -> None:
    choices = choices_of(args, clinic.instrument, remembered_choices(clinic))
    reading = read_file(args.file, clinic.instrument, args, choices)
    require_headings(args, reading)
    reading, plan = plan_import(clinic, reading, show_progress)
    counts = plan.counts
    if args.problems and reading.problems:
        save_sheet(reading.problems.sheet(), args.problems)
        note(words.WRONG_ROWS_SAVED.format(path=args.problems))
    cohort = sound_cohort(reading, args, plan.held.regions)
    if not args.dry_run:
        counts = counts and import_cohort(clinic, cohort, args.file.name, show_progress, plan)
        remember_choices(clinic, choices.after(reading.matched.source.traits))
    note(has_added(counts, dry_run=args.dry_run))
    for text in left_out(counts):
        note(text)


def _offer_to_publish(clinic: Clinic, args: Namespace) -> None:
    if args.publish:
        reference = publish_default(clinic, show_progress)
        note(words.PUBLISHED.format(number=reference.number, clients=counted(len(reference.cases), "client")))
    elif current_reference(clinic) is None:
        note(words.NOT_PUBLISHED)
