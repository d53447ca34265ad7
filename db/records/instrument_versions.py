"""Correcting a clinic's instrument. No record changes: all that follows from the answers is derived."""

from dataclasses import dataclass, replace
from datetime import date

from msgspec import structs
from sqlalchemy import Connection, select, update

from core.errors import UserError
from core.instruments.instrument import Instrument, parse_instrument
from core.instruments.versions import Rewording, clashes, next_version, rewordings, rival_additions, widened
from core.progress import Progress, part, quiet
from core.records.impact import Impact, impact
from db import schema
from db.clinic import Clinic
from db.formats.details import Detail
from db.formats.instruments import stored_instrument
from db.instruments import check_in_force, in_force, text_in_force
from db.records.course.history import load_history
from db.records.provenance import Stamp, as_stamp, with_stamp


@dataclass(frozen=True)
class Correction:
    """A version that is not yet in force, and what it would do."""

    toml: str
    before: Instrument
    after: Instrument
    impact: Impact

    @property
    def rewordings(self) -> list[Rewording]:
        return rewordings([self.before], [self.after])


@dataclass(frozen=True)
class InstrumentVersion:
    before: Instrument
    after: Instrument
    made: Stamp
    here: bool  # or else on a workstation that was merged in


def instrument_toml(clinic: Clinic) -> str:
    with clinic.reading() as connection:
        return text_in_force(connection)


def refreshed(clinic: Clinic) -> Clinic:
    """The same clinic, on the version now in force."""
    with clinic.reading() as connection:
        return replace(clinic, instrument=in_force(connection))


def instrument_versions(clinic: Clinic) -> list[InstrumentVersion]:
    """Every correction, the latest first."""
    query = with_stamp(schema.instrument_versions).add_columns(schema.audit.c.clinic.label("made_in"))
    with clinic.reading("supervisor") as connection:
        rows = connection.execute(query.order_by(schema.believed_time().desc())).all()
    return [
        InstrumentVersion(
            stored_instrument(r.old_toml), stored_instrument(r.new_toml), as_stamp(r), r.made_in == clinic.id
        )
        for r in rows
    ]


def propose_correction(
    clinic: Clinic, proposed: Instrument | str, today: date, progress: Progress = quiet
) -> Correction | None:
    """From a whole file's text, or from the clinic's own instrument with changes. None if nothing differs."""
    with clinic.reading("supervisor") as connection:
        toml = proposed if isinstance(proposed, str) else text_in_force(connection)
        before = clinic.instrument
        after = next_version(before, parse_instrument(toml) if isinstance(proposed, str) else proposed)
        if structs.replace(after, version=before.version) == before:
            return None
        toml = _written(toml, after)
        cohort = load_history(clinic, connection, progress=part(progress, 0, 0.8)).cohort
    return Correction(toml, before, after, impact(cohort, after, today))


def correct_instrument(clinic: Clinic, correction: Correction, *, same_meaning: bool = False) -> Clinic:
    """Put it in force, and return the clinic as it then is."""
    if correction.rewordings and not same_meaning:
        raise UserError("Nothing was changed. First confirm that the new wording means the same as the old.")
    with clinic.writing("supervisor") as connection:
        check_in_force(replace(clinic, instrument=correction.before), connection)
        return _put_in_force(clinic, connection, correction.toml)


def make_room_for(clinic: Clinic, connection: Connection, source: str, theirs: Instrument) -> Clinic:
    """The clinic, with any items and codes added that it needs to hold another version's answers."""
    check_in_force(clinic, connection)
    ours = clinic.instrument
    if theirs.id != ours.id:
        raise UserError(
            f"{source} was made with another instrument ({theirs.title}), so it would be misread."
        )
    if clash := next(clashes(ours, theirs), None):
        raise UserError(f"{source} was made with an instrument whose answers would be misread here. {clash}")
    if (wide := widened(ours, theirs)) == ours:
        return clinic
    return _put_in_force(clinic, connection, _written(text_in_force(connection), next_version(ours, wide)))


def check_same_meaning(target: Connection, source: Connection, name: str) -> None:
    """Two workstations may each have added an item or a code under one name, for different things."""
    if found := rival_additions(_lineage(target), _lineage(source)):
        what, ours, theirs = found[0]
        raise UserError(
            f"{name} was made with an instrument whose answers could be misread here. {what} is “{theirs}” "
            f"there and “{ours}” here. If they mean the same, correct either instrument to match, and merge."
        )


def _lineage(connection: Connection) -> list[Instrument]:
    earlier = connection.scalars(select(schema.instrument_versions.c.old_toml)).all()
    return [in_force(connection), *map(stored_instrument, earlier)]


def _written(toml: str, instrument: Instrument) -> str:
    from core.instruments.editing import revised_text  # tomlkit is kept off the launch

    text = revised_text(toml, instrument)
    parse_instrument(text)
    return text


def _put_in_force(clinic: Clinic, connection: Connection, toml: str) -> Clinic:
    instrument = stored_instrument(toml)
    change = clinic.log(connection, "instrument_corrected", detail=Detail(number=instrument.version))
    change.add(schema.instrument_versions, old_toml=text_in_force(connection), new_toml=toml)
    connection.execute(update(schema.clinic).values(instrument=toml))
    return replace(clinic, instrument=instrument)
