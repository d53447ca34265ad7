"""The calculator's saved scenarios. Everyone in a clinic shares them."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import select

from core.bayes.inputs import Inputs
from core.bayes.scenario import Scenario
from core.errors import UserError
from db import schema
from db.clinic import Clinic
from db.formats.scenarios import scenario_from_json, scenario_to_json


@dataclass(frozen=True)
class SavedScenario:
    id: UUID
    name: str
    scenario: Scenario[Inputs]


def saved_scenarios(clinic: Clinic) -> list[SavedScenario]:
    """By name. After a merge, two may share one."""
    with clinic.reading() as connection:
        rows = connection.execute(select(schema.scenarios).where(schema.live(schema.scenarios))).all()
    saved = [SavedScenario(row.id, row.name, scenario_from_json(row.body)) for row in rows]
    return sorted(saved, key=lambda each: (each.name.casefold(), each.id))


def save_scenario(
    clinic: Clinic, name: str, scenario: Scenario[Inputs], *, replacing: UUID | None = None
) -> None:
    """A name that is in use is refused, unless it is that of the scenario being replaced."""
    name, table = name.strip(), schema.scenarios
    if not name:
        raise UserError("Give the scenario a name.")
    with clinic.changing("scenario_saved", detail=name) as change:
        rows = change.connection.execute(select(table.c.id, table.c.name).where(schema.live(table)))
        namesakes = [row.id for row in rows if row.name.casefold() == name.casefold()]
        if namesakes and replacing not in namesakes:
            raise UserError(f"There is already a scenario called “{name}”. Choose another name.")
        record = change.add(table, name=name, body=scenario_to_json(scenario))
        if replacing:
            change.retire(replacing, successor=record)


def remove_scenario(clinic: Clinic, saved: SavedScenario) -> None:
    with clinic.changing("scenario_removed", detail=saved.name) as change:
        change.retire(saved.id)
