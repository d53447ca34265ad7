import numpy as np
import pytest

from app.text.prediction.learned import trait_lines, usual_lines
from core.errors import UserError
from core.prediction.methods.prototypes import Prototypes, learn_gallery
from tests import twins
from tests.trainings import features_of, graded, graded_clients, graded_training, simulated, training_of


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


@pytest.mark.parametrize("items", [3, 12])
def test_members_votes_and_neighbours_match_brute_force(items):
    random = np.random.default_rng(items)
    codes, ages = random.integers(0, 4, (300, items)), random.choice([60, 75, 88], 300)
    together = 6 * ((codes[:, 0] > 1) ^ (codes[:, 2] > 1)) - 3 if items == 3 else 0
    outcome = codes @ random.normal(0, 0.5, items) + together + random.logistic(size=300) > 0
    training, cases = (
        graded_training(codes, outcome, ages),
        [graded(*c) for c in zip(codes, ages, strict=True)],
    )
    gallery = learn_gallery(training)
    nearness, voter = gallery.nearness, Prototypes(training, gallery)
    assert bool(nearness.points.trust < 100) == (items == 3)
    levels = voter.search.levels.T.tolist()
    centres = sorted((list(p.centre) for p in gallery.profiles), key=lambda centre: centre[::-1])

    def home_of(client, past=False):
        return min(
            centres, key=lambda c: twins.distance_by_points(nearness, client, cases[levels.index(c)], past)[1]
        )

    homes = {n: home_of(case, past=True) for n, case in enumerate(cases)}
    for profile in gallery.profiles:
        members = [n for n in homes if homes[n] == list(profile.centre)]
        assert (profile.size, profile.positive) == (len(members), outcome[members].sum())
        assert profile.members[0][:4] == tuple(np.bincount(codes[members, 0], minlength=4))

    theirs = np.where(random.random((20, items)) < np.repeat([0.5, 1], 10)[:, None], codes[:20], -1)
    ages = np.where(np.arange(20) % 4, ages[:20], np.nan)
    clients, own = graded_clients(theirs, ages), np.choose(np.arange(20) % 3, [np.arange(20), -1, 299])
    votes = voter.vote(clients, own)
    for n in range(20):
        client = graded(theirs[n], ages[n])
        if None in client["code"]:
            rows = twins.nearest_by_points(nearness, cases, client, own[n])
        else:
            home = home_of(client)
            members = [m for m in homes if homes[m] == home and m != own[n]]
            rows = sorted(members, key=lambda m: twins.distance_by_points(nearness, client, cases[m])[1])
        assert voter.neighbours(clients.take([n]), own[n]).rows.tolist() == rows
        assert (votes.voters[n], votes.positive[n]) == (len(rows), outcome[rows].sum())


def test_one_answer_gives_the_rate_of_all_who_gave_it(three_kinds):
    voter = Prototypes(three_kinds, learn_gallery(three_kinds))
    assert voter.vote(features_of([[0, 1]], [[0, 1]])).probability == 86 / 140


@pytest.fixture
def three_kinds():
    present = [[0, 1]] * 100 + [[1, 1]] * 40 + [[0, 0]] * 30
    return training_of(present, [1] * 50 + [0] * 50 + [1] * 36 + [0] * 4 + [1] * 6 + [0] * 24)


def test_distinct_kinds_of_client_become_profiles_in_words(three_kinds):
    gallery, instrument = learn_gallery(three_kinds), three_kinds.instrument

    assert [(p.positive, p.size) for p in gallery.profiles] == [(36, 40), (50, 100), (6, 30)]
    assert usual_lines(instrument, gallery) == ["Question 0: No", "Question 1: Yes"]
    assert [trait_lines(instrument, gallery, profile) for profile in gallery.profiles] == [
        ["Question 0: Yes (100%)"],
        ["Mostly the usual answers"],
        ["Question 1: No (100%)"],
    ]


def test_a_client_has_a_profile_once_the_items_with_points_are_answered(three_kinds):
    voter = Prototypes(three_kinds, learn_gallery(three_kinds))

    assert voter.resemblance(features_of([[0, 1]], [[0, 1]])) is None
    assert [voter.resemblance(features_of([answers])).number for answers in ([1, 1], [0, 1], [0, 0])] == [
        1,
        2,
        3,
    ]
