"""A client's rights: a copy, opting out, and erasure."""

from pathlib import Path

from app.text.clinic.audit import ACTIONS, detail_of
from core.dates import local_time
from core.numbers import counted
from db.rights.copies import Copies

OPTING_OUT = (
    "From the next reference that is published, their answers and outcome inform nobody else's estimate."
    " They are left out of evaluations and de-identified exports at once. Their own care goes on as before."
)
OPTING_IN = "From the next reference that is published, their answers and outcome count again."
REASON_HINT = "It stays in the audit log, so leave out their name"
TYPE_THE_ID = "Type the client's id, {client_id}, to confirm."
WORKSTATIONS = "The erasure reaches a workstation with the next reference file or backup from here."
ON_A_SERVER = "The server's own backups and write-ahead log: for as long as its administrator keeps them."
NO_COPIES = "No backup, export or reference file that RehabLens knows of holds them."
COPIES = "These copies are beyond its reach, and still hold them:"


def copied(path: Path) -> str:
    return f"Wrote the client's record to {path}. The file is not encrypted."


def erased(*, scrubbed: bool) -> str:
    done = "The client is erased. The audit log keeps that it was done, by whom and why."
    waiting = (
        "The database's free space could not be cleared yet. In a folder that follows by itself, once no"
        " other window is open. On a server, ask its administrator to run VACUUM FULL."
    )
    return done if scrubbed else f"{done} {waiting}"


def erasing(copies: Copies) -> str:
    client = copies.client
    born = f"born {client.birth_date}" if client.birth_date else ""
    who = ", ".join(filter(None, (client.name, f"id {client.client_id}", born)))
    counts = f"{counted(copies.assessments, 'assessment')} and {counted(copies.discharges, 'discharge')}"
    sentences = [
        f"This erases {who}, with {counts}, and their notes, referrals and drafts. It cannot be undone."
    ]
    if copies.references:
        named = ", ".join(f"reference {number}" for number in copies.references)
        sentences.append(f"Their case is also taken out of {named}.")
    return " ".join(sentences)


def still_held(copies: Copies, *, on_server: bool) -> list[str]:
    """A line for each copy, with how long it lasts."""
    lines = [
        f"{backup.path}: until about {end}, when it is pruned."
        if end
        else f"{backup.path}: until you delete it."
        for backup, end in copies.backups
    ]
    lines += [f"{folder}, which a restore set aside: until you delete it." for folder in copies.replaced]
    for sent in copies.sent:
        detail = detail_of(sent.action, sent.detail)
        what = ", ".join(filter(None, (ACTIONS[sent.action], local_time(sent.at), detail)))
        if sent.action == "reference_sent":
            lines.append(f"{what}: their case, without a name, until the file is deleted.")
        else:
            lines.append(f"{what}: until whoever has it destroys it.")
    return [*lines, ON_A_SERVER] if on_server else lines
