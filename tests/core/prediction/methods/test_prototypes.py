import numpy as np
import pytest

from core.errors import UserError
from core.instruments.answers import Pattern
from core.prediction.methods.prototypes import Prototypes, learn_gallery
from core.prediction.methods.words import traits, usual_answers
from tests.trainings import packed, simulated, training_of, weighted_distance, weighted_nearest


def nearest_profile(gallery, present):
    """The lowest pattern among those that are equally near."""
    centres = sorted(profile.pattern for profile in gallery.profiles)
    return min(centres, key=lambda centre: weighted_distance(gallery.weights, centre, present, 2**64 - 1))


@pytest.mark.parametrize("rows", [20, 39, 150, 700, 8000])
def test_there_are_at_most_forty_profiles_and_none_has_under_twenty_members(rows):
    training = simulated(rows, 12)
    profiles = learn_gallery(training).profiles

    assert 1 <= len(profiles) <= 40
    assert min(profile.size for profile in profiles) >= 20
    assert sum(profile.size for profile in profiles) == rows
    rates = [profile.positive / profile.size for profile in profiles]
    assert rates == sorted(rates, reverse=True)


def test_too_few_clients_are_told_how_many_more_are_needed():
    with pytest.raises(UserError, match=r"at least 20 clients .* only 13 .* need 7 more"):
        learn_gallery(simulated(13, 5))


@pytest.mark.parametrize("items", [3, 19, 64])
def test_members_votes_and_neighbours_match_brute_force(items):
    training, random = simulated(400, items), np.random.default_rng(items)
    gallery, cases, outcome = learn_gallery(training), training.pattern.tolist(), training.outcome
    home = np.array([nearest_profile(gallery, case) for case in cases], object)
    for profile in gallery.profiles:
        members = home == profile.pattern
        assert (profile.size, profile.positive) == (members.sum(), outcome[members].sum())
        assert profile.present == tuple(sum(training.pattern[members] >> n & 1) for n in range(items))

    answered = packed(random.random((4, items)) < [[0], [0.2], [0.7], [1]]).repeat(10)
    present = training.pattern[:40] & answered
    own = np.choose(np.arange(40) % 3, [np.arange(40), -1, 399])
    voter = Prototypes(gallery, training)
    votes = voter.vote(present, answered, own)

    for n, (one, mask, row) in enumerate(zip(present.tolist(), answered.tolist(), own.tolist(), strict=True)):
        if all(mask >> item & 1 for item, weight in enumerate(gallery.weights) if weight):
            members = np.flatnonzero((home == nearest_profile(gallery, one)) & (np.arange(400) != row))
            distances = {m: weighted_distance(gallery.weights, cases[m], one, mask) for m in members.tolist()}
            rows = sorted(distances, key=distances.get)
        else:
            rows = weighted_nearest(gallery.weights, cases, one, mask, 20, row)
        assert voter.neighbours(Pattern(one, mask), row).tolist() == rows
        assert (votes.voters[n], votes.positive[n]) == (len(rows), outcome[rows].sum())


def test_one_answer_gives_the_rate_of_all_who_gave_it():
    training = simulated(5000, 19)
    voter = Prototypes(learn_gallery(training), training)
    for item in np.flatnonzero(voter.learned.weights).tolist():
        bit = np.array([1 << item], np.uint64)
        assert voter.vote(bit, bit).probability == training.outcome[training.pattern & bit > 0].mean()


@pytest.fixture
def three_kinds():
    present = [[0, 1]] * 100 + [[1, 1]] * 40 + [[0, 0]] * 30
    return training_of(present, [1] * 50 + [0] * 50 + [1] * 36 + [0] * 4 + [1] * 6 + [0] * 24)


def test_distinct_kinds_of_client_become_profiles_in_words(three_kinds):
    gallery, instrument = learn_gallery(three_kinds), three_kinds.instrument

    assert [(p.positive, p.size) for p in gallery.profiles] == [(36, 40), (50, 100), (6, 30)]
    assert usual_answers(instrument, gallery) == ["Question 0: No", "Question 1: Yes"]
    described = [traits(instrument, gallery, profile) for profile in gallery.profiles]
    assert described == [[("Question 0: Yes", 1)], [], [("Question 1: No", 1)]]


def test_the_remark_names_the_profile_once_the_items_with_weight_are_answered(three_kinds):
    voter = Prototypes(learn_gallery(three_kinds), three_kinds)

    assert voter.remark(Pattern(0b10, 0b10)).startswith("No profile yet")
    assert voter.remark(Pattern(0b11, 0b11)) == "Most like profile 1 of 3 (Question 0: Yes)."
    assert voter.remark(Pattern(0b10, 0b11)) == "Most like profile 2 of 3 (mostly the usual answers)."
