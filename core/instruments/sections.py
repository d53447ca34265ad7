"""What the tables of an instrument file share. A failed check becomes the message that its author reads."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import astuple

Text = Annotated[str, Meta(min_length=1)]


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of the TOML file. A misspelt key is an error, because ignoring it would change results."""

    def check(self) -> None:
        """Raise ValueError if its keys do not fit together. A stored instrument is never checked again."""

    def check_all(self) -> None:
        """Check the tables within it, and then itself."""
        for value in astuple(self):
            for inner in value if isinstance(value, tuple) else (value,):
                if isinstance(inner, Section):
                    inner.check_all()
        self.check()


def require(holds: bool, message: str) -> None:
    if not holds:
        raise ValueError(message)


def refuse(offenders: Iterable[str], message: str) -> None:
    names = sorted(offenders)
    require(not names, f"{message}: {', '.join(names)}")


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, times in Counter(name.casefold() for name in names).items() if times > 1]
