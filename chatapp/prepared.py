"""Queries that are written with the ORM, and saves, which are turned into SQL once.

Writing a small query takes Django ten times as long as a database takes to answer it, and a turn
makes two dozen before its first token. Use this on that path, and plain querysets elsewhere.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, wraps
from inspect import signature
from itertools import starmap
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.query import get_related_populators

_FIELDS: dict[type, Callable[[], models.Field[Any, Any]]] = {
    datetime: models.DateTimeField,
    int: models.BigIntegerField,
    str: models.TextField,
    UUID: models.UUIDField,
}


def prepared[**P, Row](build: Callable[P, models.QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """The function is called once, with stand-ins, so it may only pass its arguments to filters.

    Arguments go by position. Rows are instances, with any `select_related`, or plain tuples.
    """
    query = cache(lambda: _Query(build))

    @wraps(build)
    def run(*arguments: P.args, **_: P.kwargs) -> list[Row]:
        return query().run(arguments)

    return run


def first[Row](rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


def store(instance: models.Model) -> None:
    """Save all its fields. It sends no signal, and what it refers to must be stored already."""
    connection, adding = connections[DEFAULT_DB_ALIAS], instance._state.adding
    sql, fields = _saving(type(instance), adding)
    values = [f.get_db_prep_save(f.pre_save(instance, adding), connection) for f in fields]
    [(stored_pk,)] = _rows(connection, sql, values)
    if instance.pk is None:
        instance.pk = stored_pk
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS


@cache
def _saving(model: Any, adding: bool) -> tuple[str, list[Any]]:
    meta, quote = model._meta, connections[DEFAULT_DB_ALIAS].ops.quote_name
    fields = [f for f in meta.concrete_fields if f is not (meta.auto_field if adding else meta.pk)]
    table, pk = quote(meta.db_table), quote(meta.pk.column)
    columns = [quote(field.column) for field in fields]
    if adding:
        names, slots = ", ".join(columns), ", ".join("%s" for _ in columns)
        return f"INSERT INTO {table} ({names}) VALUES ({slots}) RETURNING {pk}", fields
    changes = ", ".join(f"{column} = %s" for column in columns)
    return f"UPDATE {table} SET {changes} WHERE {pk} = %s RETURNING {pk}", [*fields, meta.pk]


def _rows(connection: Any, sql: str, values: Sequence[Any]) -> Any:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Django's cursor writes values into the SQL, which must then be planned every time.
            cursor.cursor = connection.Database.Cursor(connection.connection)
        cursor.execute(sql, values)
        return cursor.fetchall()


class _Argument(models.Expression):
    def __init__(self, position: int, kind: type) -> None:
        super().__init__(_FIELDS[kind]())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class _Query:
    def __init__(self, build: Callable[..., models.QuerySet[Any, Any]]) -> None:
        kinds = [parameter.annotation for parameter in signature(build).parameters.values()]
        queryset = build(*starmap(_Argument, enumerate(kinds)))
        self._compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = self._compiler.as_sql()
        columns: list[Any] = [column for column, *_ in self._compiler.select]
        self._converters = self._compiler.get_converters(columns)
        self._model: Any = None if queryset.query.selected else queryset.model
        if self._model and (info := self._compiler.klass_info):
            self._names = [columns[at].target.attname for at in info["select_fields"]]
            self._related = get_related_populators(
                info, self._compiler.select, DEFAULT_DB_ALIAS, models.FETCH_ONE
            )

    def run(self, arguments: tuple[Any, ...]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        values = [
            each.output_field.get_db_prep_value(arguments[each.position], connection)
            if isinstance(each, _Argument)
            else each
            for each in self._parameters
        ]
        rows = _rows(connection, self._sql, values)
        rows = self._compiler.apply_converters(rows, self._converters)
        return list(map(self._instance if self._model else tuple, rows))

    def _instance(self, row: list[Any]) -> Any:
        instance = self._model.from_db(DEFAULT_DB_ALIAS, self._names, row[: len(self._names)])
        for related in self._related:
            related.populate(row, instance)
        return instance
