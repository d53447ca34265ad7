"""What a user has said about a file, where the file alone does not say enough."""

from msgspec import Struct
from msgspec.structs import replace

from core.files.tables.sources import CodePage, Traits
from core.files.values.date_parsing import DateOrder

# By target, from a value's `value_key` to its code; "" is unanswered or unknown.
LocalCodes = dict[str, dict[str, str]]


class Choices(Struct, frozen=True, kw_only=True):
    columns: dict[str, str] = {}  # a column's folded name to its target; "" to ignore it
    codes: LocalCodes = {}
    # Codes chosen for an earlier file. They apply only to a column that shows itself to be coded so.
    earlier_codes: LocalCodes = {}
    date_orders: dict[str, DateOrder] = {}  # by target
    code_page: CodePage = CodePage()

    def for_next_time(self) -> "Choices":
        """The order of dates is left out: nothing in the next file could show that it had changed."""
        return Choices(
            columns=self.columns, earlier_codes=self.earlier_codes | self.codes, code_page=self.code_page
        )

    def after(self, traits: Traits) -> "Choices":
        """With the code page in which a file was read, if it needed one."""
        return replace(self, code_page=traits.code_page or self.code_page)
