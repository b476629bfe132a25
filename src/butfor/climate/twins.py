"""The same rows in every scenario, which keeps only the columns that it changes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

OBSERVED = "observed"


@dataclass(frozen=True, eq=False)
class Twins(Mapping[str, pd.DataFrame]):
    """By scenario, `observed` first, the whole table."""

    observed: pd.DataFrame
    changes: Mapping[str, pd.DataFrame]

    @classmethod
    def of(cls, tables: Mapping[str, pd.DataFrame]) -> "Twins":
        observed, others = tables[OBSERVED], (name for name in tables if name != OBSERVED)
        return cls(observed, {name: changed_columns(tables[name], observed) for name in others})

    @classmethod
    def of_columns(cls, columns: Mapping[str, pd.DataFrame]) -> "Twins":
        """From each predictor's values, with a column for each scenario."""
        scenarios = next(iter(columns.values()))
        return cls.of(
            {
                s: pd.DataFrame({name: each[s] for name, each in columns.items()}, copy=False)
                for s in scenarios
            }
        )

    @classmethod
    def of_table(cls, table: pd.DataFrame) -> "Twins":
        """From `side_by_side`, or from `stacked`, which is how format 1 stored them."""
        if "scenario" in table.index.names:
            return cls.of({s: table.loc[s] for s in table.index.unique("scenario")})
        if table.empty:
            return cls(pd.DataFrame(), {})
        observed, scenarios = table[OBSERVED], table.columns.unique(0).drop(OBSERVED)
        return cls(observed, {s: changed_columns(table[s], observed) for s in scenarios})

    def __getitem__(self, scenario: str) -> pd.DataFrame:
        if scenario == OBSERVED:
            return self.observed
        return pd.DataFrame(
            dict(self.observed.items()) | dict(self.changes[scenario].items()), copy=False
        )

    def __iter__(self) -> Iterator[str]:
        return iter([OBSERVED, *self.changes])

    def __len__(self) -> int:
        return 1 + len(self.changes)

    @property
    def changed(self) -> list[str]:
        """The columns that any scenario changes."""
        return [name for name in self.observed if any(name in t for t in self.changes.values())]

    def column(self, name: str) -> pd.DataFrame:
        """With a column for each scenario."""
        changed = {s: table[name] for s, table in self.changes.items() if name in table}
        return pd.DataFrame(dict.fromkeys(self, self.observed[name]) | changed, copy=False)

    def in_scenarios(self, scenarios: Iterable[str]) -> "Twins":
        return Twins(self.observed, {name: self.changes[name] for name in scenarios})

    def without(self, names: Collection[str]) -> "Twins":
        tables = {OBSERVED: self.observed, **self.changes}
        kept = {s: table.drop(columns=list(names), errors="ignore") for s, table in tables.items()}
        return Twins(kept.pop(OBSERVED), kept)

    def beside(self, other: "Twins") -> "Twins":
        """With the other's columns too. It may have further scenarios, or change nothing."""
        changes = {
            name: pd.concat([table, other.changes.get(name)], axis=1)
            for name, table in self.changes.items()
        }
        return Twins(pd.concat([self.observed, other.observed], axis=1), changes)

    def in_single_precision(self, scenarios: Collection[str]) -> "Twins":
        """Those scenarios then take half the room."""
        changes = {
            name: table.astype(dict.fromkeys(table.select_dtypes("float64"), "float32"))
            for name, table in self.changes.items()
            if name in scenarios
        }
        return Twins(self.observed, {**self.changes, **changes})

    def side_by_side(self) -> pd.DataFrame:
        """Columns by scenario and name. One that changes nothing keeps a column, to be known."""
        first = self.observed.iloc[:, :1]
        changes = {s: table if table.shape[1] else first for s, table in self.changes.items()}
        return pd.concat({OBSERVED: self.observed} | changes, axis=1)

    def stacked(self) -> pd.DataFrame:
        """Every column, by scenario and row."""
        return pd.concat(dict(self), names=["scenario", "row"])


def changed_columns(table: pd.DataFrame, observed: pd.DataFrame) -> pd.DataFrame:
    changed = {name: values for name, values in table.items() if not values.equals(observed[name])}
    return pd.DataFrame(changed, table.index, copy=False)
