"""The difference between two readings of an app's storage."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Change:
    table: str
    # A row that was added has no `before`, and one that was removed no `after`.
    before: dict | None
    after: dict | None

    @property
    def added(self):
        return self.before is None

    @property
    def removed(self):
        return self.after is None

    @property
    def row(self):
        return self.after or self.before

    @property
    def altered(self):
        """The columns that differ, in a row that stayed."""
        if self.added or self.removed:
            return []
        return [column for column, value in self.after.items() if self.before[column] != value]

    def alters(self, *columns):
        return not set(columns).isdisjoint(self.altered)

    def __str__(self):
        """`+table column=value …` for an added row, `-` for a removed one, and `~` with what differs."""
        sign = "+" if self.added else "-" if self.removed else "~"
        return " ".join([sign + self.table, *(f"{column}={self.row[column]}" for column in self.altered or self.row)])


def changes_between(before, after):
    changes = []
    for table in before | after:
        old, new = before.get(table, {}), after.get(table, {})
        changes += [Change(table, old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)]
    return changes
