import shutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import delete, inspect, update
from sqlalchemy.exc import DBAPIError

from db import migrations, schema
from db.backup.restore import restore
from db.backup.write import list_backups
from tests.clinics import SUPERVISOR
from tests.records import client_ids, filler
from tests.visits import new_client


def test_the_migrations_give_the_schema(clinic):
    with clinic.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_head_is_the_last_migration():
    assert ScriptDirectory(str(migrations.FOLDER)).get_current_head() == migrations.HEAD


def test_the_database_itself_refuses_to_change_a_record(clinic):
    with clinic.changing("client_edited") as change:
        for table in schema.APPEND_ONLY[1:]:
            change.add(table, **filler(table))
    for table in schema.APPEND_ONLY:
        for statement in (delete(table), update(table).values(id=table.c.id)):
            with pytest.raises(DBAPIError, match="append-only"), clinic.writing() as connection:
                connection.execute(statement)


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Call it to add a second migration, which makes a table and then runs `more`."""

    def release(more="pass"):
        folder = shutil.copytree(migrations.FOLDER, tmp_path / "migrations")
        (folder / "versions" / "next.py").write_text(
            f"from alembic import op\nrevision, down_revision = '9000', '{migrations.HEAD}'\n"
            f"def upgrade():\n    op.execute('CREATE TABLE later (n integer)')\n    {more}\n"
        )
        monkeypatch.setattr(migrations, "FOLDER", folder)
        monkeypatch.setattr(migrations, "HEAD", "9000")

    return release


def has_the_new_table(clinic):
    with clinic.reading() as connection:
        return inspect(connection).has_table("later")


def test_an_older_clinic_is_backed_up_and_then_migrated(make_clinic, clinic, next_release, tmp_path):
    new_client(clinic)
    next_release()
    assert has_the_new_table(make_clinic.open(clinic))
    (backup,) = list_backups(clinic)[1]
    assert backup.kind == "upgrade"
    restore(backup.path, str(tmp_path / "restored"), SUPERVISOR)
    restored = make_clinic.open(tmp_path / "restored")
    assert client_ids(restored) == ["1"]
    assert has_the_new_table(restored)


def test_a_failed_migration_changes_nothing(make_clinic, clinic, next_release):
    next_release("1 / 0")
    with pytest.raises(ZeroDivisionError):
        make_clinic.open(clinic)
    assert not has_the_new_table(clinic)
