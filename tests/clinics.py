"""Fixtures that give a test a clinic."""

import itertools

import pytest

from core.instrument import instrument_text
from db.opening import create_demo_clinic


@pytest.fixture
def make_clinic(tmp_path):
    """Makes empty clinics, each signed in as its first supervisor."""
    made, numbers = [], itertools.count()

    def make(instrument=None):
        made.append(create_demo_clinic(tmp_path / f"clinic-{next(numbers)}", instrument_text(instrument)))
        return made[-1]

    yield make
    for clinic in made:
        clinic.close()


@pytest.fixture
def clinic(make_clinic):
    return make_clinic()
