import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import delete, update
from sqlalchemy.exc import DBAPIError

from db import migrations, schema
from tests.records import filler


def test_the_migrations_give_the_schema(clinic):
    with clinic.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_head_is_the_last_migration():
    assert ScriptDirectory(str(migrations.FOLDER)).get_current_head() == migrations.HEAD


def test_the_database_itself_refuses_to_change_a_record(clinic):
    with clinic.changing("Filled every table") as change:
        for table in schema.APPEND_ONLY[1:]:
            change.add(table, **filler(table))
    for table in schema.APPEND_ONLY:
        for statement in (delete(table), update(table).values(id=table.c.id)):
            with pytest.raises(DBAPIError, match="append-only"), clinic.writing() as connection:
                connection.execute(statement)
