"""The statements of every ask and answer, compiled by SQLAlchemy once and then run on the driver directly.

Going through SQLAlchemy's execution each time would cost as much as the durable commits do.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ClauseElement, Connection
from sqlalchemy.sql.compiler import SQLCompiler


class Prepared:
    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._compiled: dict[str, tuple[str, list[str] | None, dict[str, Any]]] = {}

    def rows(self, connection: Connection, **parameters: Any) -> list[tuple[Any, ...]]:
        sql, bound = self._bound(connection, [parameters])
        cursor = connection.connection.cursor()
        cursor.execute(sql, bound[0])
        return list(cursor.fetchall())

    def value(self, connection: Connection, **parameters: Any) -> Any:
        rows = self.rows(connection, **parameters)
        return rows[0][0] if rows else None

    def run(self, connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
        """An insert or an update sets the columns that the first row names, which must be the same in every call."""
        if rows:
            connection.connection.cursor().executemany(*self._bound(connection, rows))

    def _bound(self, connection: Connection, rows: Sequence[dict[str, Any]]) -> tuple[str, list[Any]]:
        dialect = connection.dialect
        if dialect.name not in self._compiled:
            compiled = self._statement.compile(dialect=dialect, column_keys=list(rows[0]), for_executemany=True)
            assert isinstance(compiled, SQLCompiler)
            constants = {name: value for name, value in compiled.params.items() if value is not None}
            self._compiled[dialect.name] = str(compiled), compiled.positiontup, constants
        sql, order, constants = self._compiled[dialect.name]
        filled = [constants | row for row in rows] if constants else list(rows)
        return sql, filled if order is None else [[row[name] for name in order] for row in filled]
