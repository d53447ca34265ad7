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
from app.cli.reading import add_reading_options, read_cohort_file, refuse_to_overwrite
from app.text.evaluation.account import left_out
from app.text.evaluation.comparison import results
from app.text.evaluation.findings import headline
from app.text.evaluation.words import did_well
from app.text.table import ResultTable
from core.dates import parse_date
from core.errors import UserError
from core.evaluation import settings as choices
from core.evaluation.evaluating import evaluate, evaluate_regions
from core.evaluation.run import Run
from core.evaluation.settings import Settings
from core.evaluation.study import RegionsError, Study
from core.instruments.instrument import load_instrument, rai_hc
from core.numbers import counted, percent
from core.prediction.methods import DEFAULT_METHODS, METHODS
from core.prediction.methods.learned import FoundRule
from core.sheets import SUFFIXES, as_text

_REPORTS = (".pdf", ".xlsx")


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
    add("--method", choices=METHODS, action="append", default=[], help="set this beside cap and knn")
    add("--from", dest="start", type=option(parse_date), metavar="DATE", help="the first assessment date")
    add("--to", dest="end", type=option(parse_date), metavar="DATE", help="the last assessment date")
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
        help="another table, such as sex, age, year, paired, k-curve or spread; or all",
    )
    add(
        "--export-rule",
        type=Path,
        metavar="FILE",
        help="search for a better rule, and save it as an instrument",
    )
    add_output_options(parser)
    add_reading_options(parser)


def run(args: Namespace) -> None:
    _check(args)
    try:
        result = _evaluate_clinic(args) if args.clinic else _evaluate_cohort(args)
    except RegionsError as error:
        raise UserError(f"{error} To cross-validate instead, add --folds {choices.DEFAULT_FOLDS}.") from None
    _describe(result)
    _show(result, args)
    for learned in result.learned.values():
        if args.export_rule and isinstance(learned, FoundRule):
            from core.prediction.methods.export import save_instrument

            save_instrument(result.instrument, learned, args.export_rule, synthetic=result.synthetic)


def _check(args: Namespace) -> None:
    """Refuse what cannot work before the evaluation, which may take a while."""
    if sum(map(bool, (args.cohort, args.demo, args.clinic))) != 1:
        raise UserError("Say what to evaluate: one of a cohort file, --demo or --clinic DIR.")
    if args.costs and args.threshold is not None:
        raise UserError("--costs sets the threshold, so give either it or --threshold.")
    if args.instrument and not args.cohort:
        raise UserError("--instrument is for a cohort file. A clinic and the demo have their own.")
    if args.output and _suffix(args) not in (*SUFFIXES, ".pdf"):
        raise UserError(
            f"Cannot tell the format of {args.output.name}. End it in .pdf, {', '.join(SUFFIXES)}."
        )
    if args.table == "all" and (args.format == "csv" or _suffix(args) in (".csv", ".tsv")):
        raise UserError("CSV holds one table. For all of them, use JSON, Excel or PDF.")
    for path in (args.output, args.export_rule):
        refuse_to_overwrite(path, *filter(None, (args.cohort, args.instrument)))


def _settings(args: Namespace) -> Settings:
    methods = [*DEFAULT_METHODS, *args.method, *(["rule"] if args.export_rule else [])]
    as_given = ("k", "threshold", "costs", "start", "end", "repeats", "folds", "seed")
    return Settings(
        methods=tuple(dict.fromkeys(methods)),
        sample=args.sample or (choices.PAPER_SAMPLE if args.paper else None),
        **{name: getattr(args, name) for name in as_given},
    )


def _evaluate_cohort(args: Namespace) -> Run:
    settings = _settings(args)
    if args.demo:
        from core.records.synthetic import demo_histories

        cohort, source = demo_histories(rai_hc(), date.today()), "Demo cohort"
    else:
        cohort = read_cohort_file(args.cohort, load_instrument(args.instrument), args)
        source = args.cohort.name
    whole = args.table != "region" or _suffix(args) in _REPORTS or args.export_rule
    study = Study.of(cohort, settings, date.today())
    return (evaluate if whole else evaluate_regions)(study, source, show_progress)


def _evaluate_clinic(args: Namespace) -> Run:
    from app.cli.signin import signed_in
    from db.analysis.runs import record_report, run_evaluation

    settings = _settings(args)
    with signed_in(args) as clinic:
        result = run_evaluation(clinic, settings, show_progress).run
        if args.output:
            record_report(clinic, result, args.output.name)
    return result


def _describe(result: Run) -> None:
    if result.synthetic:
        note("These data are synthetic: the figures say nothing about real care.")
    clients = counted(result.pooled.clients, "client")
    regions = counted(len(result.tables["region"]), "region")
    note(f"Evaluated {clients} in {regions}, of whom {percent(result.base_rate)} {did_well(result)}.")
    if result.left_out:
        note(f"Left out {left_out(result)}.")
    if result.settings.costs:
        note(f"These costs give a threshold of {percent(result.threshold, 2)}.")
    if size := result.settings.sample:
        note(f"Trained on random samples of up to {size:,}, with seed {result.settings.seed}.")
    note(headline(result))


def _show(result: Run, args: Namespace) -> None:
    if args.table == "region" and _suffix(args) not in _REPORTS:
        _emit(results(result, "region"), result, args)
        return

    from app.reports.saving import save_run, whole_json
    from app.text.evaluation.pages import table_named, tables

    if args.table not in ("all", "region") and _suffix(args) != ".pdf":
        _emit(table_named(result, args.table), result, args)
    elif args.output:
        save_run(result, args.output)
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
