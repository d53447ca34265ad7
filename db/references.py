"""Published references."""

from core.reference import Reference
from db.clinic import Clinic


def current_reference(clinic: Clinic, known: Reference | None = None) -> Reference | None:
    """The reference that the form uses. If that is still `known`, it is returned without loading again."""
    return None
