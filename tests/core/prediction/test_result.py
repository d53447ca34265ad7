from datetime import UTC, date, datetime
from fractions import Fraction
from uuid import uuid4

import numpy as np
import pytest

from core.instruments.answers import pattern
from core.instruments.instrument import rai_hc
from core.prediction.features import Features
from core.prediction.reference import Reference
from core.prediction.result import Voters, assess, what_ifs
from core.records.cases import select_cases
from core.records.synthetic import synthetic_cohort
from tests import twins
from tests.cohorts import answers, cohort_of

FIRES = answers(h2a=3, h2b=3, h3=1)


def reference_of(cohort, threshold=Fraction(1, 4)):
    cases = select_cases(cohort, date(2030, 1, 1))[0]
    about = {"id": uuid4(), "number": 1, "created": datetime.now(UTC), "source": "Example", "synthetic": True}
    method = {"method": "knn", "k": 20, "threshold": threshold, "learned": b"", "accuracy": {}}
    return Reference(
        instrument=rai_hc(), cases=cases, keys=np.zeros(len(cases), np.uint64), **about, **method
    )


def alike(positive, total, given=FIRES, **options):
    return reference_of(cohort_of([(n, 0, given, n < positive) for n in range(total)]), **options)


def test_the_vote_reads_as_a_sentence_with_its_interval():
    similar = assess(rai_hc(), FIRES, alike(14, 34)).similar
    assert (similar.sentence, similar.call) == ("14 of 34 similar clients did well", True)
    assert similar.range == "95% interval 26% to 58%"
    assert similar.listing == "The 20 nearest and 14 more tied: all 34 vote"


def test_a_partial_assessment_is_provisional_and_makes_no_call():
    result = assess(rai_hc(), {"h2a": "3"}, alike(14, 34))
    assert (result.similar.call, result.similar.voters, result.unanswered, result.cautions) == (
        None,
        34,
        18,
        (),
    )


def test_too_few_cases_give_no_estimate_and_a_client_is_not_one_of_their_own():
    assert "needs 3 more past clients" in assess(rai_hc(), FIRES, alike(5, 17)).why_no_estimate
    result = assess(rai_hc(), FIRES, alike(5, 20), own=0)
    assert (result.similar, result.cap.fires) == (None, True)
    assert "needs 1 more past client " in result.why_no_estimate


@pytest.mark.parametrize(
    ("given", "cases", "cautions"),
    [
        (FIRES, (150, 200, FIRES), []),
        (FIRES, (10, 200, FIRES), ["is triggered, but too few"]),
        (answers(), (150, 200, answers()), ["is not triggered, but enough"]),
        (FIRES, (50, 200, FIRES), ["close call"]),
        (FIRES, (150, 200, answers(h3=1)), []),
        (FIRES, (150, 200, answers()), ["differs on 3 of 19"]),
    ],
)
def test_cautions(given, cases, cautions):
    found = assess(rai_hc(), given, alike(*cases)).cautions
    assert len(found) == len(cautions)
    assert all(part in caution for part, caution in zip(cautions, found, strict=True))


def test_an_estimate_just_under_the_threshold_never_reads_as_equal_to_it():
    similar = assess(rai_hc(), FIRES, alike(9, 34, threshold=Fraction(2648, 10_000))).similar
    assert (similar.call, similar.places) == (False, 2)


def test_every_voter_can_be_listed():
    reference = alike(14, 34)
    voters = list(Voters.of(rai_hc(), reference, Features.typed(rai_hc(), [answers(h2a=3, h3=1)]), -1))
    assert [voter.rank for voter in voters] == list(range(1, 35))
    assert (sum(voter.outcome for voter in voters), {voter.differs for voter in voters}) == (14, {0b10})


def test_what_ifs_match_brute_force():
    reference, given = reference_of(synthetic_cohort(400)), answers(h2j=4, h7a=1, h7c=None)
    result = assess(rai_hc(), given, reference, own=3)
    expected = {}
    for item in rai_hc().items:
        for code in item.codes:
            rows = twins.nearest(
                reference.cases.pattern.tolist(), *pattern(rai_hc(), given | {item.id: code}), 20, 3
            )
            expected[item.id, code in item.present] = Fraction(
                int(reference.cases.outcome[rows].sum()), len(rows)
            )

    found = what_ifs(result, reference, own=3)

    now = result.similar.share
    assert {(w.item, w.present): now + w.change for w in found} == {
        k: v for k, v in expected.items() if v != now
    }
    assert abs(found[0].change) == max(abs(share - now) for share in expected.values())
