"""Predictions for each row of a file, from a reference cohort."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bools, Floats, Ints
from core.files.parts import Part
from core.files.reading import Reading
from core.instruments.answers import count_unanswered, unpack
from core.instruments.calls import rule_calls, rule_levels
from core.prediction.features import Features
from core.prediction.methods.base import Method, Training, Voter
from core.progress import Progress, part, quiet
from core.records.cases import Cases, Census, select_cases
from core.records.cohort import Cohort, age_on
from core.sheets import Cell, LazyRows, Sheet
from core.stats.confusion import Confusion

_MOST_TRIED = 1_000
_BATCH = 10_000  # rows


@dataclass(frozen=True)
class Predicted:
    sheet: Sheet  # one row for each row of the file, empty for a wrong one
    census: Census
    threshold: Fraction | None  # None if there are too few cases for any estimate
    record: Confusion | None  # of that threshold on some of the reference's own clients, by the others' votes
    forecast: bool
    synthetic: bool
    # Numbers of rows.
    own: int
    too_few: int
    incomplete: int
    ageless: int


def parts_needed(method: Method) -> tuple[Part, ...]:
    """Nothing else in a row bears on its prediction, so nothing else can be wrong with it."""
    age = (Part.AGE, Part.BIRTH_DATE, Part.ASSESSMENT_DATE) if method.reads_age else ()
    return (Part.CLIENT_ID, Part.SYNTHETIC, *age)


def predict_file(
    new: Reading,
    reference: Cohort,
    method: Method,
    *,
    k: int,
    threshold: Fraction | None,
    today: date,
    progress: Progress = quiet,
) -> Predicted:
    instrument, size, sound = reference.instrument, len(new.rows), ~new.problems.wrong
    answered = np.where(sound, new.rows.answered, np.uint64(0))
    age = _ages(new, today) if method.reads_age else np.full(size, np.nan)
    clients = Features(new.rows.present & answered, answered, new.rows.answers, age, new.rows.score)
    complete = answered == instrument.complete
    cases, census, _ = select_cases(reference, today)

    call, probability, forecast = np.zeros(size, bool), np.full(size, np.nan), None
    voters, positive, own = np.zeros(size, int), np.zeros(size, int), np.full(size, UNKNOWN)
    record = None
    called = estimable = complete & (len(cases) >= k)
    if len(cases) < k:
        threshold = None
    else:
        threshold = cases.base_rate if threshold is None else threshold
        training = Training.of(instrument, cases, threshold, k)
        if method.voting:
            own = _own_rows(new, reference, cases)
            voter = method.voting.build(training, method.voting.learn(training, part(progress, 0, 0.4)))
            votes = voter.vote(clients, own, part(progress, 0.4, 0.7))
            voters, positive, probability = votes.voters, votes.positive, votes.probability
            call, called = votes.reach(threshold), complete & (voters > 0)
            record = _tried(voter, training)
            forecast = voter.forecast(clients, own, part(progress, 0.7, 1))
        else:
            predictions = method.fit(training, progress).predict(clients.take(complete))
            call[complete] = predictions.call
            probability[complete] = np.nan if predictions.probability is None else predictions.probability

    answers = unpack(instrument, new.rows.answers)
    cap = rule_calls(instrument, answers)
    everyone = np.ones(size, bool)
    columns: dict[str, tuple[Bools, NDArray[Any]]] = {
        "client_id": (everyone, new.client_ids),
        "cap": (sound & (cap != UNKNOWN), cap),
        "knn": (called, call.astype(int)),
        "knn_probability": (~np.isnan(probability), probability),
        "voters": (voters > 0, voters),
        "positive_voters": (voters > 0, positive),
        "unanswered": (sound, count_unanswered(instrument, answers)),
    }
    if instrument.protocol.levels:
        level = rule_levels(instrument, answers)
        columns["cap_level"] = (sound & (level != UNKNOWN), level)
    if forecast is not None:
        known = ~np.isnan(forecast.expected)
        columns["expected_score"] = (known, forecast.expected)
        for name, end in (("score_low", forecast.low), ("score_high", forecast.high)):
            columns[name] = (known, np.nan_to_num(end).astype(int))
    if synthetic := reference.synthetic or new.matched.synthetic:
        columns[Part.SYNTHETIC.heading] = (everyone, everyone)
    ageless = sound & np.isnan(clients.age) & (method.reads_age and not np.isnan(cases.age).all())
    counts = (
        int(np.count_nonzero(rows))
        for rows in (own != UNKNOWN, estimable & ~called, sound & ~complete, ageless)
    )
    sheet = Sheet("Predictions", list(columns), LazyRows(size, partial(_rows, size, list(columns.values()))))
    return Predicted(sheet, census, threshold, record, forecast is not None, synthetic, *counts)


def _ages(new: Reading, today: date) -> Floats:
    """As stated, or else from the birth date on any of the client's rows. An undated row is of today."""
    rows, born = new.rows, new.matched.array(Part.BIRTH_DATE)
    of_clients = np.full(len(new.matched.ids.codes), np.datetime64("NaT", "D"))
    of_clients[rows.client[~np.isnat(born)]] = born[~np.isnat(born)]
    day = np.where(np.isnat(rows.date), np.datetime64(today), rows.date)
    return np.where(rows.age == UNKNOWN, age_on(day, of_clients[rows.client]), rows.age)


def _tried(voter: Voter, training: Training) -> Confusion:
    """Cases are in a shuffled order, so the first ones are a fair sample."""
    rows = np.arange(min(_MOST_TRIED, len(training.outcome)))
    votes = voter.vote(training.features.take(rows), rows)
    return Confusion.of(votes.reach(training.threshold), training.outcome[rows])


def _own_rows(new: Reading, reference: Cohort, cases: Cases) -> Ints:
    """Each row's client among the cases. Row numbers are not ids, so they match nobody."""
    known = reference.clients.client_id[cases.client] if reference.has_ids and new.has_ids else ()
    place = {client_id: row for row, client_id in enumerate(known)}
    return np.array([place.get(client_id, UNKNOWN) for client_id in new.client_ids], int)


def _rows(size: int, columns: list[tuple[Bools, NDArray[Any]]]) -> Iterator[tuple[Cell, ...]]:
    """Each column is where its values are known, and those values."""
    for start in range(0, size, _BATCH):
        rows = slice(start, start + _BATCH)
        cells = (
            np.where(known[rows], values[rows].astype(object), np.array(None)) for known, values in columns
        )
        yield from zip(*(column.tolist() for column in cells), strict=True)
