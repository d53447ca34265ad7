"""64-bit hashes, by which the same record is known in a file and in a clinic.

Clinics store them, so they must not change.
"""

from collections.abc import Iterable
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Bools, Dates, Ints, Texts, in_batches, numbered


def client_key(client: UUID) -> int:
    """The last eight bytes of the UUID, big-endian."""
    return int.from_bytes(client.bytes[8:])


def keys_of_clients(clients: Iterable[UUID]) -> Bits:
    return np.array(list(map(client_key, clients)), np.uint64)


def keys_of(uuids: NDArray[np.bytes_]) -> Bits:
    """The `client_key` of each UUID."""
    return uuids.view(">u8")[1::2].astype(np.uint64)


def day_hashes(client: Bits | Ints, day: Dates) -> Bits:
    return mixed(mixed(np.uint64(1), client), day.view(np.int64))


def discharge_day_hashes(client: Bits | Ints, day: Dates, disposition: Texts) -> Bits:
    """Equal for discharges that cannot both stand. A hospital stay can share its day with one other."""
    return mixed(day_hashes(client, day), (disposition == "hospital").view(np.int8))


def answer_hashes(client: Bits | Ints, day: Dates, answers: NDArray[np.bytes_]) -> Bits:
    return mixed(day_hashes(client, day), digest(answers))


def discharge_hashes(client: Bits | Ints, day: Dates, disposition: Texts) -> Bits:
    return mixed(day_hashes(client, day), text_hashes(disposition))


def text_hashes(texts: Iterable[str]) -> Bits:
    names, rows = numbered(texts)
    return digest(np.array([name.encode() for name in names], np.bytes_))[rows]


def mixed(hashes: Bits | np.uint64, values: Bits | Ints) -> Bits:
    """The hashes with one more column taken into account."""
    return scramble(scramble(values.astype(np.uint64) + np.uint64(2)) + hashes)


def find(hashes: Bits, among: Bits) -> Ints:
    """For each hash, the first place in `among` that has it, or UNKNOWN."""
    if not len(among):
        return np.full(len(hashes), UNKNOWN)
    # Both in order: searches that jump about in memory take several times as long as the sorting.
    distinct, first = _first_places(among)

    def search(some: Bits) -> Ints:
        found = np.searchsorted(distinct, some).clip(max=len(distinct) - 1)
        return np.where(distinct[found] == some, first[found], UNKNOWN)

    asked, places = np.argsort(hashes), np.empty(len(hashes), np.intp)
    places[asked] = in_batches(lambda rows: search(hashes[rows]), asked)
    return places


def _first_places(hashes: Bits) -> tuple[Bits, Ints]:
    """As `np.unique` with its index, which needs a slower sort."""
    order = np.argsort(hashes)
    ordered = hashes[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    if len(starts) == len(hashes):
        return ordered, order
    return ordered[starts], np.minimum.reduceat(order, starts)


def found_in(hashes: Bits, among: Bits) -> Bools:
    return np.asarray(find(hashes, among) != UNKNOWN)


def repeated(hashes: Bits) -> Bools:
    """Those that an earlier one equals."""
    return np.asarray(find(hashes, hashes) != np.arange(len(hashes)))


def scramble(words: Bits) -> Bits:
    """Map each word to another, one to one, so that near words land far apart (SplitMix64's finaliser)."""
    words = (words ^ words >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> np.uint64(31)


def digest(texts: NDArray[np.bytes_]) -> Bits:
    """A 64-bit digest of each text that does not depend on the array's width."""
    return in_batches(_digest, texts)


def _digest(texts: NDArray[np.bytes_]) -> Bits:
    width = -(-texts.itemsize // 8)
    words = texts.astype(f"S{width * 8}").view("<u8").reshape(len(texts), width)
    total = np.zeros(len(texts), np.uint64)
    for place in range(width):
        total += scramble(words[:, place] * np.uint64(2 * place + 1))
    return total
