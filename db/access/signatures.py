"""The full name and designation that go on what a user signs."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, select, update

from core.errors import UserError
from db.clinic import Clinic
from db.schema import users


@dataclass(frozen=True)
class Signature:
    full_name: str  # until one is given, the user name stands in
    designation: str


def own_signature(clinic: Clinic) -> Signature:
    with clinic.reading() as connection:
        return read_signature(clinic, connection)


def read_signature(clinic: Clinic, connection: Connection) -> Signature:
    query = select(*users.c["full_name", "designation"]).filter_by(id=clinic.user.id)
    return Signature(*connection.execute(query).one())


def signer(clinic: Clinic, signature: Signature) -> str:
    """As it is stored with a record."""
    return ", ".join(filter(None, (signature.full_name or clinic.user.name, signature.designation)))


def set_signature(clinic: Clinic, full_name: str, designation: str) -> None:
    signature = Signature(" ".join(full_name.split()), " ".join(designation.split()))
    if not all(text.isprintable() and 0 < len(text) <= 80 for text in asdict(signature).values()):
        raise UserError("Give your full name and your designation, each of up to 80 ordinary characters.")
    with clinic.changing("signature_set", detail=signer(clinic, signature)) as change:
        change.connection.execute(update(users).filter_by(id=clinic.user.id).values(asdict(signature)))
