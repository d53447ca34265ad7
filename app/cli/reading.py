"""How the commands read a cohort file: their options, and what they say about it."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec.structs import replace

from app.cli.console import note, option, show_progress
from app.text import commands as words
from app.text.files.reading import (
    REMEDIES,
    column_notes,
    end_note,
    file_notes,
    row_notes,
    slip_notes,
    summary,
)
from core.dates import parse_past_date
from core.errors import UserError
from core.files.choices import Choices
from core.files.headings import Headings
from core.files.matching import match_columns, vocabulary_of
from core.files.parts import DATES, Part, Target
from core.files.problems import Problems
from core.files.reading import Reading, read_rows
from core.files.rows.joining import with_discharges
from core.files.tables.opening import read_grid
from core.files.values.code_parsing import value_key
from core.files.values.date_parsing import ORDERS, DateOrder
from core.instruments.instrument import Instrument
from core.numbers import counted
from core.records.cohort import Cohort
from core.records.matching.identity import fold, plain_words

_PROBLEMS_SHOWN = 10


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading cohort files")
    group.add_argument("--skip-invalid", action="store_true", help="leave out rows with a wrong value")
    group.add_argument(
        "--until",
        type=option(parse_past_date),
        metavar="DATE",
        help="the day on which the extract ends (default: by its dates)",
    )
    group.add_argument("--date-order", choices=ORDERS, help="the order of dates such as 03/05/2011")
    group.add_argument(
        "--sheet", default="", metavar="NAME", help="a workbook's sheet, or a Bundle's questionnaire"
    )
    group.add_argument(
        "--encoding",
        type=_encoding,
        default="",
        metavar="NAME",
        help="of text that is not UTF-8, such as windows-1252",
    )
    group.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="HEADING=PART",
        help="read a column as an item or another part, as in Site=region",
    )
    group.add_argument(
        "--code",
        action="append",
        default=[],
        metavar="PARTS:VALUE=CODE",
        help="read a local code, as in outcome:2=0 or h2a,h2b:Indep=0",
    )
    parser.set_defaults(code_option="--code")  # what messages call it


def _encoding(name: str) -> str:
    try:
        b"x".decode(name or "utf-8", "replace")
    except (LookupError, UnicodeError):
        raise ArgumentTypeError(f"there is no encoding “{name}”") from None
    return name


def add_discharges_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--discharges", type=Path, metavar="FILE", help="a further file, of the cohort's discharges"
    )


def with_discharge_file(reading: Reading, args: Namespace, *others: Reading) -> Cohort:
    """`others` are the other files that --column may be meant for."""
    if not args.discharges:
        require_headings(args, reading, *others)
        return sound_cohort(reading, args)
    cohort, instrument = sound_cohort(reading, args), reading.matched.instrument
    ends = read_file(args.discharges, instrument, args)
    require_headings(args, reading, ends, *others)
    cohort, strangers = with_discharges(cohort, sound_cohort(ends, args))
    if strangers:
        note(words.STRANGERS.format(count=strangers))
    return cohort


def require_headings(args: Namespace, *readings: Reading) -> None:
    """A misspelt --column would otherwise leave its column ignored."""
    known = {fold(name) for reading in readings for name in reading.matched.source.header}
    for heading in (text.rpartition("=")[0] for text in args.column):
        if plain_words(heading) not in known:
            raise UserError(f"There is no column “{heading}”, which --column names.")


def sound_cohort(reading: Reading, args: Namespace, regions: Iterable[str] = ()) -> Cohort:
    """`regions` are the clinic's, if it is for one."""
    stop_or_skip(reading.problems, args)
    ending = end_note(reading, words.GIVE_UNTIL)
    for text in row_notes(reading) + ending + slip_notes(reading, regions):
        note(f"  {text}")
    return reading.cohort


def read_file(
    path: Path,
    instrument: Instrument,
    args: Namespace,
    choices: Choices | None = None,
    *,
    parts: Collection[Part] | None = None,
) -> Reading:
    """Stops at an open question, but not yet at wrong rows. With only some `parts`, rows stand alone."""
    choices = choices or choices_of(args, instrument)
    headings = Headings(instrument, choices.columns)
    grid = read_grid(
        path,
        headings,
        sheet=args.sheet,
        encoding=args.encoding,
        earlier=choices.code_page,
        progress=show_progress,
    )
    matched = match_columns(grid, instrument, choices, parts=parts)
    if matched.questions:
        asked = "".join(
            f"\n  {question.text} {REMEDIES[question.about].format(code=args.code_option)}".rstrip()
            for question in matched.questions
        )
        raise UserError(f"Cannot read {grid.name} as it is.{asked}")
    if not len(grid):
        raise UserError(f"{grid.name} has a header but no rows.")
    note(f"{summary(matched)}.")
    for text in file_notes(matched) + column_notes(matched, ignored=parts is None):
        note(f"  {text}")
    return read_rows(matched, as_history=parts is None, until=args.until)


def stop_or_skip(problems: Problems, args: Namespace) -> None:
    if not problems:
        return
    lines = [str(problem) for problem in problems[:_PROBLEMS_SHOWN]]
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(words.AND_MORE.format(problems=counted(len(problems) - _PROBLEMS_SHOWN, "more problem")))
    wrong, listed = counted(problems.wrong_rows, "wrong row"), "".join(f"\n    {line}" for line in lines)
    if not args.skip_invalid:
        advice = words.CORRECT_OR_SKIP.format(option=args.code_option)
        raise UserError(f"{problems.grid.name} has {wrong}.{listed}\n{advice}")
    note(words.SKIPPED.format(rows=wrong, problems=listed))


def choices_of(args: Namespace, instrument: Instrument, remembered: Choices | None = None) -> Choices:
    headings, remembered = Headings(instrument), remembered or Choices()

    def target(name: str) -> Target:
        found = headings.target(name.strip())
        if found is None:
            raise UserError(f"“{name}” is neither an item of {instrument.title} nor a part of a cohort file.")
        return found

    columns = dict(remembered.columns)
    for text in args.column:
        heading, equals, part = text.rpartition("=")
        if not equals:
            raise UserError(f"Write --column {text} as HEADING=PART, such as Site=region.")
        columns[plain_words(heading)] = part and target(part)

    codes: dict[str, dict[str, str]] = {}
    for text in args.code:
        names, _, pair = text.partition(":")
        value, equals, code = pair.rpartition("=")
        if not equals:
            raise UserError(f"Write {args.code_option} {text} as PART:VALUE=CODE, such as h3:2=0.")
        for name in names.split(","):
            vocabulary = vocabulary_of(instrument, target(name), "outcome")
            if vocabulary is None:
                raise UserError(f"{name} has no codes to map.")
            codes.setdefault(target(name), {})[value_key(value.strip())] = vocabulary.read(code.strip())
    orders: dict[Target, DateOrder] = dict.fromkeys(DATES, args.date_order) if args.date_order else {}
    return replace(remembered, columns=columns, codes=codes, date_orders=orders)
