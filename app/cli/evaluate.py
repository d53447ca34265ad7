"""`rehablens evaluate`: each region predicted from the others, as a table or a whole report.

Qt, the database and the further tables are imported only where they are needed: they would take several
times as long as the evaluation of a file.
"""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from app.cli.console import (
    add_instrument_option,
    add_knn_options,
    add_output_options,
    emit,
    note,
    option,
    show_progress,
)
from app.cli.reading import add_discharges_option, add_reading_options, read_file, with_discharge_file
from app.text.evaluation.brief import in_brief
from app.text.evaluation.comparison import results
from app.text.prediction.learned import instrument_file
from app.text.table import ResultTable
from core.dates import parse_date
from core.errors import UserError
from core.evaluation import settings as choices
from core.evaluation.evaluating import evaluate, evaluate_regions, held_out
from core.evaluation.run import Run
from core.evaluation.settings import Settings
from core.evaluation.study import RegionsError, Study
from core.instruments.instrument import load_instrument
from core.numbers import parse_probability
from core.prediction.methods import DEFAULT_METHODS, METHODS
from core.prediction.methods.learned import FoundRule
from core.saving import check_output, refuse_to_overwrite, save_bytes
from core.sheets import SUFFIXES, as_text

_REPORTS = (".pdf", ".xlsx")
_PREDICTIONS = "predictions"  # the one table that names clients, and so is no part of a run


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("cohort", type=Path, nargs="?", metavar="COHORT", help="a cohort file")
    # Without defaults, which would wipe out the same options given before the command's name.
    add("--demo", action="store_true", default=SUPPRESS, help="instead, the demo's synthetic clients")
    add("--clinic", metavar="DIR", default=SUPPRESS, help="instead, a clinic, which keeps the run")
    add("--user", metavar="NAME", help="the supervisor who signs in to the clinic")
    add_instrument_option(parser)
    add_knn_options(parser)
    add(
        "--costs",
        type=option(choices.parse_costs),
        metavar="FP,FN",
        help="set the threshold from the costs of a false positive and of a false negative",
    )
    add(
        "--capacity",
        type=option(lambda text: choices.checked_capacity(parse_probability(text))),
        metavar="P",
        help="set the threshold that calls about this share positive, as 0.15 or 15%%",
    )
    add("--method", choices=METHODS, action="append", default=[], help="set this beside cap and knn")
    add("--from", dest="start", type=option(parse_date), metavar="DATE", help="the first assessment date")
    add("--to", dest="end", type=option(parse_date), metavar="DATE", help="the last assessment date")
    add(
        "--test-from",
        type=option(parse_date),
        metavar="DATE",
        help="train on earlier clients, and predict those from this day on",
    )
    add(
        "--paper", action="store_true", help=f"train on samples of {choices.PAPER_SAMPLE:,}, as the paper did"
    )
    add(
        "--sample", type=option(choices.parse_size), metavar="N", help="the paper protocol, with samples of N"
    )
    add(
        "--repeats",
        type=option(choices.parse_repeats),
        default=choices.DEFAULT_REPEATS,
        metavar="N",
        help="samples behind the paper protocol's spread (default: %(default)s)",
    )
    add(
        "--folds",
        type=option(choices.parse_folds),
        metavar="N",
        help="cross-validate, and hold out no region",
    )
    add(
        "--seed",
        type=option(choices.parse_seed),
        default=choices.DEFAULT_SEED,
        metavar="N",
        help="for samples and folds (default: %(default)s)",
    )
    add(
        "--table",
        default="region",
        metavar="NAME",
        help="another table, such as age, observed-expected, capacity, scores or predictions; or all",
    )
    add(
        "--export-rule",
        type=Path,
        metavar="FILE",
        help="search for a better rule, and save it as an instrument",
    )
    add_output_options(parser)
    add("--board", action="store_true", help="make the PDF two pages for a board, not the technical report")
    add(
        "--unfolded",
        action="store_true",
        help="keep small groups in a PDF or Excel file, which can show a person",
    )
    add_discharges_option(parser)
    add_reading_options(parser)


def run(args: Namespace) -> None:
    _check(args)
    try:
        if args.table == _PREDICTIONS:
            _list_predictions(args)
            return
        result = _evaluate_clinic(args) if args.clinic else _evaluate_cohort(args)
    except RegionsError as error:
        raise UserError(f"{error} To cross-validate instead, add --folds {choices.DEFAULT_FOLDS}.") from None
    note("\n".join(in_brief(result)))
    _show(result, args)
    for learned in result.learned.values():
        if args.export_rule and isinstance(learned, FoundRule):
            save_bytes(
                instrument_file(result.instrument, learned, synthetic=result.synthetic), args.export_rule
            )


def _check(args: Namespace) -> None:
    """Refuse what cannot work before the evaluation, which may take a while."""
    if sum(map(bool, (args.cohort, args.demo, args.clinic))) != 1:
        raise UserError("Say what to evaluate: one of a cohort file, --demo or --clinic DIR.")
    setting = [f"--{name}" for name in ("capacity", "costs", "threshold") if getattr(args, name) is not None]
    if len(setting) > 1:
        raise UserError(f"{setting[0]} sets the threshold, so give either it or {setting[1]}.")
    if args.board and _suffix(args) != ".pdf":
        raise UserError("The report for a board is a PDF. Add --output FILE.pdf.")
    if args.table == _PREDICTIONS and (
        _suffix(args) == ".pdf" or (_suffix(args) == ".xlsx" and not args.unfolded)
    ):
        raise UserError(
            "That table shows each client's outcome, which no report may. Save it as CSV or JSON."
        )
    if args.table == _PREDICTIONS and args.export_rule:
        raise UserError("Ask for --export-rule and for the table of predictions in separate runs.")
    if args.until and not args.cohort:
        raise UserError("--until is for a cohort file. A clinic keeps that day with each import.")
    if args.discharges and not args.cohort:
        raise UserError("--discharges is for a cohort file. A clinic imports that file.")
    if args.instrument and args.clinic:
        raise UserError("--instrument is for a cohort file or the demo. A clinic has its own.")
    if args.output and _suffix(args) not in (*SUFFIXES, ".pdf"):
        raise UserError(
            f"Cannot tell the format of {args.output.name}. End it in .pdf, {', '.join(SUFFIXES)}."
        )
    if args.table == "all" and (args.format == "csv" or _suffix(args) in (".csv", ".tsv")):
        raise UserError("CSV holds one table. For all of them, use JSON, Excel or PDF.")
    for path in filter(None, (args.output, args.export_rule)):
        refuse_to_overwrite(path, args.cohort, args.discharges, args.instrument)
        check_output(path)


def _settings(args: Namespace) -> Settings:
    methods = [*DEFAULT_METHODS, *args.method, *(["rule"] if args.export_rule else [])]
    names = ("k", "threshold", "costs", "capacity", "test_from", "start", "end", "repeats", "folds", "seed")
    return Settings(
        methods=tuple(dict.fromkeys(methods)),
        sample=args.sample or (choices.PAPER_SAMPLE if args.paper else None),
        **{name: getattr(args, name) for name in names},
    )


def _study(args: Namespace) -> tuple[Study, str]:
    """Of a file or of the demo, with its name."""
    settings, instrument = _settings(args), load_instrument(args.instrument)
    if args.demo:
        from core.records.synthetic.cohorts import demo_histories

        cohort, source = demo_histories(instrument, date.today()), "Demo cohort"
    else:
        cohort, source = with_discharge_file(read_file(args.cohort, instrument, args), args), args.cohort.name
    return Study.of(cohort, settings, date.today()), source


def _evaluate_cohort(args: Namespace) -> Run:
    whole = args.table != "region" or _suffix(args) in _REPORTS or args.export_rule
    return (evaluate if whole else evaluate_regions)(*_study(args), show_progress)


def _list_predictions(args: Namespace) -> None:
    from app.text.evaluation.technical.review import each_client

    if args.clinic:
        from app.cli.clinic.signin import signed_in
        from db.analysis.runs import study_for_export

        with signed_in(args) as clinic:
            study, source = study_for_export(clinic, _settings(args), show_progress), clinic.name
    else:
        study, source = _study(args)
    result, predictions = held_out(study, source, show_progress)
    note("\n".join(in_brief(result)))
    emit(each_client(study, predictions), args)


def _evaluate_clinic(args: Namespace) -> Run:
    from app.cli.clinic.signin import signed_in
    from db.analysis.runs import record_report, run_evaluation

    settings = _settings(args)
    with signed_in(args) as clinic:
        result = run_evaluation(clinic, settings, show_progress).run
        if args.output:
            record_report(clinic, result, args.output.name)
    return result


def _show(result: Run, args: Namespace) -> None:
    if args.table == "region" and _suffix(args) not in _REPORTS:
        _emit(results(result, "region"), result, args)
        return

    from app.reports.saving import save_run, whole_json
    from app.text.evaluation.pages import table_named, tables

    one = "" if args.table in ("all", "region") else args.table
    if one and _suffix(args) not in _REPORTS:
        _emit(table_named(result, one), result, args)
    elif args.output:
        save_run(result, args.output, table=one, board=args.board, fold=not args.unfolded)
    elif args.format == "json":
        sys.stdout.write(whole_json(result))
    else:
        for name, table in tables(result).items():
            print(f"{name}\n{as_text(table.shown())}")


def _emit(table: ResultTable, result: Run, args: Namespace) -> None:
    if table.why_undefined:
        note(table.why_undefined)
    for_people = args.format == "table" and not args.output
    emit(table.shown() if for_people else table.sheet(synthetic=result.synthetic), args)


def _suffix(args: Namespace) -> str:
    return str(args.output.suffix.lower()) if args.output else ""
