"""`rehablens bayes`: the calculator's revision of a base rate, and its decision."""

import sys
from argparse import ArgumentParser, Namespace

from app.cli.console import add_output_options, emit, note, option
from app.text.calculator.series import revision, verdict
from core.bayes.series import Series, Taken
from core.bayes.single import Accuracy
from core.bayes.values import as_float
from core.errors import UserError
from core.numbers import parse_number, parse_probability, split_as
from core.saving import save_bytes
from core.sheets import Cell, Sheet, as_json, as_records
from core.stats.costs import Costs
from core.stats.undefined import Undefined

_RESULTS = {"pos": True, "positive": True, "+": True, "neg": False, "negative": False, "-": False}
_TEST, _COSTS = "SENS,SPEC,pos|neg", "FP,FN"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--base-rate", type=option(parse_probability), required=True, metavar="P", help="as 0.25 or 25%%"
    )
    parser.add_argument(
        "--test",
        type=option(_parse_test),
        action="append",
        default=[],
        metavar=_TEST,
        help="a test and its result, as 0.875,0.9,pos; repeat it for independent tests",
    )
    parser.add_argument(
        "--costs",
        type=option(_parse_costs),
        metavar=_COSTS,
        help="the cost of acting needlessly, and of missing a case",
    )
    add_output_options(parser)


def run(args: Namespace) -> None:
    series = Series(args.base_rate, [Taken(f"test {n}", *test) for n, test in enumerate(args.test, start=1)])
    probability, sentences = series.probability, revision(series)
    result: dict[str, Cell] = {
        "posterior_odds": as_float(series.odds),
        "posterior_probability": as_float(probability),
    }
    if args.costs:
        result["threshold_probability"] = as_float(args.costs.threshold)
        result["act"] = None if isinstance(probability, Undefined) else args.costs.pays(probability)
        sentences += verdict(probability, args.costs)
    _emit(Sheet("Bayes", list(result), [list(result.values())]), args)
    for sentence in sentences:
        note(sentence)


def _emit(sheet: Sheet, args: Namespace) -> None:
    """There is one result, so its JSON is an object and not a list of rows."""
    text = as_json(as_records(sheet)[0])
    if args.output and args.output.suffix.lower() == ".json":
        save_bytes(text.encode(), args.output)
    elif args.format == "json":
        sys.stdout.write(text)
    else:
        emit(sheet, args)


def _parse_test(text: str) -> tuple[Accuracy, bool]:
    sensitivity, specificity, result = split_as(text, _TEST)
    if result.lower() not in _RESULTS:
        raise UserError(f"The result is “{result}”. Write pos or neg.")
    return Accuracy(parse_probability(sensitivity), parse_probability(specificity)), _RESULTS[result.lower()]


def _parse_costs(text: str) -> Costs:
    return Costs(*(parse_number(part, low=0) for part in split_as(text, _COSTS)))
