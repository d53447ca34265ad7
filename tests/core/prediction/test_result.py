from datetime import date
from fractions import Fraction

import numpy as np
import pytest
from msgspec.structs import replace

from app.text.prediction import result as words
from core.instruments.answers import pattern, split
from core.instruments.instrument import rai_hc
from core.prediction.result import Voters, assess
from core.prediction.what_ifs import what_ifs
from core.records.cases import select_cases
from core.records.synthetic.cohorts import synthetic_cohort
from tests import trainings, twins
from tests.cohorts import answers, cohort_of

FIRES = answers(h2a=3, h2b=3, h3=1)


def reference_of(cohort, **options):
    return trainings.reference_of(rai_hc(), select_cases(cohort, date(2030, 1, 1))[0], **options)


def alike(positive, total, given=FIRES, **options):
    return reference_of(cohort_of([(n, 0, given, n < positive) for n in range(total)]), **options)


def test_the_vote_reads_as_a_sentence_with_its_interval():
    similar = assess(rai_hc(), FIRES, alike(14, 34)).similar
    assert (words.vote(rai_hc(), similar), similar.call) == ("14 of 34 similar clients did well: 41%", True)
    assert words.interval(similar) == "95% interval 26% to 58%"
    assert words.listing(similar) == "34 vote: these 20 and 14 tied"


def test_a_partial_assessment_is_provisional_and_makes_no_call():
    result = assess(rai_hc(), {"h2a": "3"}, alike(14, 34))
    assert (result.similar.call, result.similar.voters, result.unanswered, result.cautions) == (
        None,
        34,
        18,
        (),
    )


def test_too_few_cases_give_no_estimate_and_a_client_is_not_one_of_their_own():
    assert "needs 3 more past clients" in words.why_no_estimate(assess(rai_hc(), FIRES, alike(5, 17)))
    result = assess(rai_hc(), FIRES, alike(5, 20), own=0)
    assert (result.similar, result.cap.fires) == (None, True)
    assert "needs 1 more past client " in words.why_no_estimate(result)


@pytest.mark.parametrize(
    ("given", "cases", "cautions"),
    [
        (FIRES, (150, 200, FIRES), []),
        (FIRES, (10, 200, FIRES), ["is triggered, but the estimate is below"]),
        (answers(), (150, 200, answers()), ["is not triggered, but the estimate reaches"]),
        (FIRES, (50, 200, FIRES), ["close call"]),
        (FIRES, (150, 200, answers(h3=1)), []),
        (FIRES, (150, 200, answers()), ["differs markedly on 3 of 19"]),
    ],
)
def test_cautions(given, cases, cautions):
    found = words.cautions(rai_hc(), assess(rai_hc(), given, alike(*cases)))
    assert len(found) == len(cautions)
    assert all(part in caution for part, caution in zip(cautions, found, strict=True))


def test_an_estimate_just_under_the_threshold_never_reads_as_equal_to_it():
    similar = assess(rai_hc(), FIRES, alike(9, 34, threshold=Fraction(2648, 10_000))).similar
    assert (similar.call, words.places(similar)) == (False, 2)


def test_every_voter_can_be_listed():
    reference = alike(14, 34)
    voters = list(Voters.of(rai_hc(), answers(h2a=3, h3=1), reference, -1))
    assert [voter.rank for voter in voters] == list(range(1, 35))
    assert (sum(voter.outcome for voter in voters), {voter.differs for voter in voters}) == (14, {0b10})


def test_the_verdict_says_where_the_estimate_lies_and_a_recovered_client_is_no_failure():
    def verdict(given, positive):
        return words.verdict(rai_hc(), assess(rai_hc(), given, alike(positive, 100, given))).words

    assert [verdict(FIRES, n) for n in (29, 25, 24)] == [
        "Above the threshold",
        "At the threshold",
        "Below the threshold",
    ]
    assert verdict(answers(), 5) == "Nothing to regain"
    going_home = assess(rai_hc(), answers(), alike(57, 100, answers()))
    assert words.estimate_cell(rai_hc(), going_home) == "▲ Nothing to regain"
    low = assess(rai_hc(), FIRES, alike(5, 100))
    assert "improved, from 12 to 4" in words.recovery_note(rai_hc(), low, previous=12)
    assert words.recovery_note(rai_hc(), low, previous=4) == ""


@pytest.mark.parametrize("given", [{"h2j": "3"}, {"h2a": "0", "h2j": "6", "h2f": "1"}, answers(h2j=4, h2f=2)])
def test_tied_voters_are_listed_nearest_in_raw_answers_first(given):
    reference = reference_of(synthetic_cohort(12_000))
    cases, (present, answered) = reference.cases, pattern(rai_hc(), given)

    def place(item, code):
        codes = list(rai_hc().item(item).codes)
        return 240 * codes.index(code) // (len(codes) - 1)

    def nearness(row):
        theirs = split(rai_hc(), cases.answers[row])
        raw = sum(abs(place(item, code) - place(item, theirs[item])) for item, code in given.items())
        return ((int(cases.pattern[row]) ^ present) & answered).bit_count(), raw, row

    rows = sorted(twins.nearest(cases.pattern.tolist(), present, answered, 20, -1), key=nearness)

    assert Voters.of(rai_hc(), given, reference, -1).rows.tolist() == rows
    listed = assess(rai_hc(), given, reference).similar.nearest
    assert [(each.answers.encode(), each.outcome) for each in listed] == [
        (cases.answers[n], cases.outcome[n]) for n in rows[:20]
    ]


def test_a_region_of_few_clients_is_not_named():
    reference = alike(14, 34)
    reference.cases.region[:] = np.array(["Isle"] * 3 + ["North"] * 31, object)
    assert {words.region_of(voter) for voter in Voters.of(rai_hc(), FIRES, reference, -1)} == {
        "North or other"
    }


def test_what_ifs_try_each_code_where_the_method_reads_codes():
    reference, given = reference_of(synthetic_cohort(1500), method="weighted"), answers(h2j=4, h2f=3)
    now = assess(rai_hc(), given, reference, age=80).similar.share

    found = what_ifs(given, reference, age=80)

    shares = [assess(rai_hc(), given | {"h2j": c}, reference, age=80).similar.share for c in "01234568"]
    assert {now + w.change for w in found if w.item.id == "h2j"} == {min(shares), max(shares)} - {now}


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

    found = what_ifs(given, reference, own=3)

    now = result.similar.share
    assert all(expected[w.item.id, w.answer] == now + w.change for w in found)
    assert {w.item.id for w in found} == {item for (item, _), share in expected.items() if share != now}
    assert abs(found[0].change) == max(abs(share - now) for share in expected.values())


def test_a_result_still_reads_once_its_listed_voters_are_erased():
    result = assess(rai_hc(), FIRES, alike(14, 34))
    erased = replace(result, similar=replace(result.similar, nearest=()))
    assert words.cautions(rai_hc(), erased) == words.cautions(rai_hc(), result)
