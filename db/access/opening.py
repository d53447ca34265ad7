"""Making a clinic and signing in to one. Its location is a folder or a PostgreSQL URL."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from uuid import UUID, uuid4

from sqlalchemy import Connection, Engine, event, insert, inspect, select

from core.errors import UserError
from core.instruments.instrument import parse_instrument
from core.numbers import counted
from core.saving import replacing
from db import migrations, schema
from db.access.accounts import checked_name, confirm_recovery_key, give_own_key, recover_account
from db.access.failed_sign_ins import log_failures, note_failure
from db.access.keyring import finish_key_change, refresh_key_file
from db.access.late_events import log_late_events, log_now_or_later
from db.clinic import Clinic, User
from db.engine.connections import (
    changes_lost,
    check_integrity,
    read_from,
    sqlite_engine,
    temporary_engine,
    write_to,
)
from db.engine.encryption import key_of
from db.engine.errors import DamagedError, UnwritableError
from db.engine.folders import DATABASE, folder_at, holds_clinic, is_demo, make_private_folder, sync_folder
from db.engine.key_file import read_key_file, store_slots, stored_keys, write_key_file
from db.engine.keys import (
    RECOVERY,
    Keyholder,
    Keys,
    Login,
    Ring,
    Unlocked,
    WrongPasswordError,
    make_slot,
    new_code,
    new_key,
)
from db.engine.locks import Claim, alone_in, clear_scratch
from db.engine.server import is_server, server_engine
from db.formats.details import Detail
from db.formats.instruments import stored_instrument
from db.snapshots.writing import back_up_before_upgrade

# A database up to this size is checked whole as it opens; a larger one in the background.
CHECKED_AT_ONCE = 8 * 2**20


class NoClinicError(UserError):
    pass


def create_clinic(
    location: str, name: str, instrument_toml: str, login: Login, *, synthetic: bool = False
) -> tuple[Clinic, str]:
    """A new clinic, signed in as its first supervisor, and its recovery key, which is kept nowhere."""
    if not name.strip():
        raise UserError("Give the clinic a name.")
    instrument, clinic_id = parse_instrument(instrument_toml), uuid4()
    user, key, code = User(uuid4(), checked_name(login.name), "supervisor"), new_key(), new_code()
    own, recovery = make_slot(clinic_id, user.id, login), make_slot(clinic_id, RECOVERY, Login("", code))
    folder = None if is_server(location) else folder_at(location)

    def found(engine: Engine) -> Clinic:
        clinic = Clinic(engine, clinic_id, name.strip(), instrument, synthetic, user, folder, Keyholder(own))
        with write_to(engine) as connection:
            create_tables(connection)
            _add_first_rows(connection, clinic, instrument_toml)
            store_slots(connection, [each.slot.holding((key,)) for each in (own, recovery)])
            clinic.log(connection, "clinic_created")
        return clinic

    if folder is None:
        with _closed_on_error(server_engine(location, login.server_password)) as engine:
            return found(engine), code
    with _new_database(folder, key) as engine:
        found(engine)
    return _as_user(_folder_engine(folder, (key,), Claim(folder)), own, login, folder), code


def open_clinic(location: str, login: Login) -> Clinic:
    if not login.name.strip():
        raise UserError("Give a user name.")
    clinic = unlock_clinic(location, login)
    with _closed_on_error(clinic.engine):
        with suppress(UserError):  # it keeps nobody out, and the supervisor sees what is pending
            give_own_key(clinic, login)
            finish_key_change(clinic)
        log_failures(clinic)
        log_late_events(clinic)
        if log_now_or_later(clinic, "signed_in"):
            with clinic.writing() as connection:
                refresh_key_file(clinic, connection)
    for place in {clinic.folder, None}:
        clear_scratch(place)
    return clinic


def recover_clinic(location: str, recovery: Login, new: Login) -> Clinic:
    """Give an account a new password on the strength of the recovery key, and sign in with it."""
    with closing(unlock_clinic(location, recovery)) as clinic:
        recover_account(clinic, new)
        confirm_recovery_key(clinic, recovery.password)
    return open_clinic(location, new)


def unlock_clinic(location: str, login: Login) -> Clinic:
    """Open without a trace in the audit log, for a caller that leaves its own. It takes the recovery key."""
    if is_server(location):
        with _closed_on_error(server_engine(location, login.server_password)) as engine:
            with read_from(engine) as connection:
                if migrations.stored_revision(connection) is None:
                    raise NoClinicError("That database holds no clinic yet.")
                keys = stored_keys(connection)
            own = _unlock(keys, login, None)
            _bring_up_to_date(engine, None, own.ring[0])
            return _as_user(engine, own, login, None)
    folder = folder_at(location)
    if not holds_clinic(folder):
        raise NoClinicError(f"There is no clinic in {folder}.")
    if is_demo(folder):
        raise UserError("That folder holds the demo, which needs no sign-in. Open it with --demo.")
    claim = Claim(folder)  # first, or the key could change before it is used
    try:
        own = _unlock(read_key_file(folder), login, folder)
        engine = _folder_engine(folder, own.ring, claim)
    except BaseException:
        claim.close()
        raise
    with _closed_on_error(engine):
        if (folder / DATABASE).stat().st_size <= CHECKED_AT_ONCE:
            check_integrity(engine)
        lost = changes_lost(engine)
        _bring_up_to_date(engine, folder, own.ring[0])
        clinic = _as_user(engine, own, login, folder)
        if lost:
            _report_loss(clinic, lost)
        return clinic


def _report_loss(clinic: Clinic, lost: int) -> None:
    """It fails this one sign-in, so that neither a person nor a script can miss it."""
    with suppress(UnwritableError):  # a backup must still be possible, so it waits until it can be logged
        clinic.note("changes_lost", detail=Detail(number=lost))
        raise UserError(
            f"The clinic has lost its last {counted(lost, 'saved change')}, because its journal was damaged"
            " or its database was replaced by an older copy. The audit log shows what it still has, and a"
            " later backup can be merged in. Tell a supervisor, then sign in again to go on."
        )


def _unlock(keys: Keys, login: Login, folder: Path | None) -> Unlocked:
    try:
        return keys.unlock(login)
    except WrongPasswordError:
        note_failure(keys, login, folder)
        raise


def _as_user(engine: Engine, own: Unlocked, login: Login, folder: Path | None) -> Clinic:
    """The clinic as the slot's owner. The recovery key stands in for a supervisor."""
    with read_from(engine) as connection:
        # The key file may be behind, after a kill in the middle of a change. The database decides.
        keys = stored_keys(connection)
        own = Keyholder(own).find(keys) or keys.unlock(login)
        return load_clinic(connection, own.slot.user, folder, Keyholder(own))


def load_clinic(
    connection: Connection, user: UUID | None, folder: Path | None, key: Keyholder | None
) -> Clinic:
    """Without a `user`, as the first supervisor."""
    about = connection.execute(select(schema.clinic)).one()
    which = {"id": user} if user else {"role": "supervisor", "disabled": False}
    account = connection.execute(select(schema.users).filter_by(**which).order_by("name").limit(1)).one()
    instrument, who = stored_instrument(about.instrument), User(account.id, account.name, account.role)
    return Clinic(connection.engine, about.id, about.name, instrument, about.synthetic, who, folder, key)


def create_tables(connection: Connection) -> None:
    if migrations.stored_revision(connection):
        raise UserError("That database already holds a clinic. Nothing was changed.")
    if taken := set(inspect(connection).get_table_names()) & set(schema.metadata.tables):
        raise UserError(f"That database already has a table called {min(taken)}. Use an empty database.")
    migrations.upgrade(connection)


def create_demo_clinic(folder: Path, instrument_toml: str) -> Clinic:
    """An empty synthetic clinic. It alone is not encrypted and needs no password."""
    instrument, user = parse_instrument(instrument_toml), User(uuid4(), "demo", "supervisor")
    with _new_database(folder, None) as engine, write_to(engine) as connection:
        create_tables(connection)
        clinic = Clinic(engine, uuid4(), "Synthetic demo clinic", instrument, True, user, folder, None)
        _add_first_rows(connection, clinic, instrument_toml)
    return open_demo_clinic(folder)


def open_demo_clinic(folder: Path) -> Clinic:
    with _closed_on_error(_folder_engine(folder, (), Claim(folder))) as engine:
        _bring_up_to_date(engine, folder, None)
        with read_from(engine) as connection:
            return load_clinic(connection, None, folder, None)


def _add_first_rows(connection: Connection, clinic: Clinic, instrument_toml: str) -> None:
    about = {"name": clinic.name, "instrument": instrument_toml, "synthetic": clinic.synthetic}
    connection.execute(insert(schema.clinic), {"id": clinic.id, **about})
    connection.execute(insert(schema.users), {**vars(clinic.user), "clinic": clinic.id, "disabled": False})


def _bring_up_to_date(engine: Engine, folder: Path | None, key: bytes | None) -> None:
    with read_from(engine) as connection:
        revision = migrations.stored_revision(connection)
    if revision is None:
        raise DamagedError("The clinic's database is empty.")
    if revision != migrations.HEAD:
        with write_to(engine) as connection:
            # Taken while writers wait, so that it holds all that the migration starts from.
            if key:
                back_up_before_upgrade(engine, folder, key)
            migrations.upgrade(connection)


@contextmanager
def _new_database(folder: Path, key: bytes | None) -> Iterator[Engine]:
    """A database that appears in the folder only once it is whole."""
    make_private_folder(folder)
    occupied = UserError(f"{folder} already holds a clinic. Nothing was changed.")
    if holds_clinic(folder):
        raise occupied
    with alone_in(folder):
        if holds_clinic(folder):
            raise occupied
        with replacing(folder / DATABASE, own=True) as partial:
            with temporary_engine(partial, key) as engine:
                yield engine
                with read_from(engine) as connection:
                    keys = stored_keys(connection)
            # Last, since a key file alone would pass for a damaged clinic.
            if key:
                write_key_file(folder, keys)
    sync_folder(folder)


def _folder_engine(folder: Path, ring: Ring, claim: Claim) -> Engine:
    if not (folder / DATABASE).exists():
        claim.close()
        raise DamagedError("The clinic's database is missing.")
    key = key_of(folder / DATABASE, ring)
    if ring and key is None:
        raise DamagedError("The clinic's database is damaged, or its key file is not its own.")
    engine = sqlite_engine(folder / DATABASE, key, claim)
    event.listen(engine, "engine_disposed", lambda _: claim.close())
    return engine


@contextmanager
def _closed_on_error(engine: Engine) -> Iterator[Engine]:
    try:
        yield engine
    except BaseException:
        engine.dispose()
        raise
