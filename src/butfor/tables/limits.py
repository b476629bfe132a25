"""The largest tables that butfor accepts."""

from butfor.errors import ButforError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_LEVELS = 1_000


def check_size(*, rows: int = 0, columns: int = 0) -> None:
    """Refuse a table that is past a limit."""
    if rows > MAX_ROWS:
        raise ButforError(f"The table is over the limit of {MAX_ROWS:,} rows.")
    if columns > MAX_COLUMNS:
        raise ButforError(f"The table is over the limit of {MAX_COLUMNS:,} columns.")
