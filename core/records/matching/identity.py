"""How a client is recognised: by a search, and from one workstation to another."""

import hashlib
import re
import unicodedata

# Letters that carry no accent to strip, but that people type as plain ones.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_MARKS = re.compile("[-'.`‘ʼ‐‑–]")
_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    """The text without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)


def plain_words(text: str) -> str:
    """The text without regard to case, accents or spacing. Key files find a user's name by it."""
    return " ".join(fold(text).split())


def search_text(client_id: str, name: str) -> str:
    return fold(f"{client_id} {name}")


def searchable(text: str) -> str:
    """Also without the marks that people type or leave out at will, so that "obrien" finds O'Brien."""
    return _MARKS.sub("", fold(text))


def search_key(name: str, client_id: str) -> str:
    """It sorts by name, with the nameless last."""
    return searchable(name or "~") + whole_id(client_id)


def whole_id(client_id: str) -> str:
    """As it stands in a `search_key`, marked at both ends."""
    return f"\t{searchable(client_id)}\n"


def client_uuid(client_id: str, name: str, birth_date: str) -> bytes:
    """The 16 bytes that stand for a new client for good. `birth_date` is ISO or empty.

    They follow from the details, so one person entered on two workstations is one client after a merge,
    and two people who were given the same id are not.
    """
    return hashlib.blake2s(f"{client_id}\0{fold(name)}\0{birth_date}".encode(), digest_size=16).digest()
