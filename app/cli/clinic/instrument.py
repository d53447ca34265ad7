"""`rehablens instrument`"""

import sys
from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from app.cli.clinic.signin import add_clinic_options, can_ask, signed_in
from app.cli.console import note, show_progress
from app.text import commands
from app.text.instruments import corrections as words
from app.text.synthetic import clinic_title
from core.instruments.instrument import instrument_text
from core.instruments.versions import same_results
from core.saving import save_bytes
from db.analysis.references import current_reference
from db.clinic import Clinic
from db.records.instrument_versions import correct_instrument, instrument_toml, propose_correction


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=["export", "update"],
        help="export writes the clinic's instrument as TOML; update puts a corrected file in force",
    )
    parser.add_argument("file", type=Path, metavar="FILE")
    add_clinic_options(parser)
    parser.add_argument("--preview", action="store_true", help="say what would change, and change nothing")
    parser.add_argument("--yes", action="store_true", help="at a terminal, do not ask before updating")
    parser.add_argument(
        "--same-meaning", action="store_true", help="confirm that reworded items and codes mean what they did"
    )


def run(args: Namespace) -> None:
    toml = instrument_text(args.file) if args.action == "update" else None
    with signed_in(args) as clinic:
        if toml is not None:
            _update(clinic, toml, args)
            return
        save_bytes(instrument_toml(clinic).encode(), args.file)
    note(commands.INSTRUMENT_WRITTEN.format(version=words.version_name(clinic.instrument), path=args.file))


def _update(clinic: Clinic, toml: str, args: Namespace) -> None:
    correction = propose_correction(clinic, toml, date.today(), show_progress)
    if correction is None:
        note(words.NO_CHANGE)
        return
    print(*words.changes(correction.before, correction.after), "", sep="\n")
    print(*words.impact_lines(correction.after, correction.impact), words.KEPT, sep="\n", flush=True)
    if correction.rewordings and not args.same_meaning:
        note(commands.SAME_MEANING.format(reworded=words.reworded(correction.rewordings)))
    if args.preview or not (args.yes or _agreed()):
        note(commands.UNCHANGED)
        return
    clinic = correct_instrument(clinic, correction, same_meaning=args.same_meaning)
    title = clinic_title(clinic.name, clinic.synthetic)
    note(commands.NOW_USES.format(clinic=title, version=words.version_name(clinic.instrument)))
    if (reference := current_reference(clinic)) and not same_results(reference.instrument, clinic.instrument):
        note(words.REFERENCE_KEPT)


def _agreed() -> bool:
    """A script is not asked: a correction loses nothing, and another can undo it."""
    if not can_ask():
        return True
    note(commands.TYPE_YES)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
