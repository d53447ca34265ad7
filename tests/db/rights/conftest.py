import pytest


@pytest.fixture(autouse=True)
def _publish_any_clients(unproven):
    """These tests are about who is in a reference, and not how good it is."""
