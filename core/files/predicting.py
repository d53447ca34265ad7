"""Predictions for each row of a file, from a reference cohort."""

from datetime import date
from fractions import Fraction

import numpy as np

from core.columns import UNKNOWN, Bools, Floats, Ints
from core.files.parts import Part
from core.files.reading import Reading
from core.instruments.answers import count_unanswered, unpack
from core.instruments.calls import rule_calls, rule_levels
from core.numbers import counted, percent
from core.prediction.features import Features
from core.prediction.methods.base import Method, Training
from core.progress import Progress, part, quiet
from core.records.cases import Cases, Census, select_cases
from core.records.cohort import Cohort
from core.sheets import Cell, Sheet

# Nothing else in a row bears on its prediction, so nothing else can be wrong with it.
PARTS_NEEDED = (Part.CLIENT_ID, Part.SYNTHETIC)


def predict_file(
    new: Reading,
    reference: Cohort,
    method: Method,
    *,
    k: int,
    threshold: Fraction | None,
    today: date,
    progress: Progress = quiet,
) -> tuple[Sheet, Census, list[str]]:
    """One row for each row of the file, empty for a wrong one; and notes on what was done."""
    instrument, size, sound = reference.instrument, len(new.rows), ~new.problems.wrong
    present, answered = new.rows.present, np.where(sound, new.rows.answered, np.uint64(0))
    present = present & answered
    clients = Features(present, answered, new.rows.answers, np.full(size, UNKNOWN), new.rows.score)
    complete = answered == instrument.complete
    cases, census = select_cases(reference, today)
    notes = []

    call, probability = np.zeros(size, bool), np.full(size, np.nan)
    voters, positive, called = np.zeros(size, int), np.zeros(size, int), complete & (len(cases) >= k)
    if len(cases) < k:
        notes.append(
            f"No estimates: the reference has {counted(len(cases), 'client')} with a complete assessment "
            f"and a known outcome, and K = {k} needs {k - len(cases):,} more."
        )
    else:
        threshold = cases.base_rate if threshold is None else threshold
        training = Training.of(instrument, cases, threshold, k)
        notes.append(
            f"{method.label} from {counted(len(cases), 'client')}, of whom {percent(cases.base_rate, 2)} "
            f"did well. The threshold is {percent(threshold, 2)}."
        )
        if method.voting:
            own = _own_rows(new, reference, cases)
            voter = method.voting.build(training, method.voting.learn(training, part(progress, 0, 0.5)))
            votes = voter.vote(clients, own, part(progress, 0.5, 1))
            voters, positive, probability = votes.voters, votes.positive, votes.probability
            call, called = votes.reach(threshold), complete & (voters > 0)
            notes += _count("Rows whose client is in the reference, and does not vote", own != UNKNOWN)
            notes += _count("Rows left with too few voters without their own", complete & ~called)
        else:
            predictions = method.fit(training, progress).predict(clients.take(complete))
            call[complete] = predictions.call
            probability[complete] = np.nan if predictions.probability is None else predictions.probability
    partial = "a provisional estimate at most and no call" if method.voting else "no estimate and no call"
    notes += _count(f"Rows with unanswered items, which get {partial}", sound & ~complete)

    answers = unpack(instrument, new.rows.answers)
    cap = rule_calls(instrument, answers)
    columns = {
        "client_id": new.client_ids.tolist(),
        "cap": _where(sound & (cap != UNKNOWN), cap),
        "knn": _where(called, call.astype(int)),
        "knn_probability": _where(~np.isnan(probability), probability),
        "voters": _where(voters > 0, voters),
        "positive_voters": _where(voters > 0, positive),
        "unanswered": _where(sound, count_unanswered(instrument, answers)),
    }
    if instrument.protocol.levels:
        level = rule_levels(instrument, answers)
        columns["cap_level"] = _where(sound & (level != UNKNOWN), level)
    if reference.synthetic or new.matched.synthetic:
        columns[Part.SYNTHETIC.heading] = [True] * size
        notes.append("These predictions rest on synthetic data, and say nothing about any real client.")
    return Sheet("Predictions", list(columns), list(zip(*columns.values(), strict=True))), census, notes


def _own_rows(new: Reading, reference: Cohort, cases: Cases) -> Ints:
    """Each row's client among the cases. Row numbers are not ids, so they match nobody."""
    known = reference.clients.client_id[cases.client] if reference.has_ids and new.has_ids else ()
    place = {client_id: row for row, client_id in enumerate(known)}
    return np.array([place.get(client_id, UNKNOWN) for client_id in new.client_ids], int)


def _where(known: Bools, values: Ints | Floats) -> list[Cell]:
    return list(np.where(known, values.astype(object), np.array(None)))


def _count(what: str, rows: Bools) -> list[str]:
    return [f"{what}: {np.count_nonzero(rows):,}."] if rows.any() else []
