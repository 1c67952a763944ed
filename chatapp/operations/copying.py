"""Copying every row from one database to another, whichever kind each is."""

import time
from itertools import islice

from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.management.color import no_style
from django.db import OperationalError, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

_BATCH = 200
_LOCK_TRIES = 50


def replace_rows(source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    """Call it in a transaction on the target. Sessions are dropped, so no copy can sign anyone in.

    No id that the target has handed out is handed out again: a running server may still hold it.
    """
    models = [model for model in apps.get_models(include_auto_created=True) if _has_table(model)]
    _empty(target, [model._meta.db_table for model in models])
    for model in models:
        if model is not Session:
            _copy(model, source, target)
            if target.vendor == "postgresql" and model._meta.auto_field:
                _raise_sequence(model, target)


def _has_table(model: type[Model]) -> bool:
    return model._meta.managed and not model._meta.proxy


def _empty(target: BaseDatabaseWrapper, tables: list[str]) -> None:
    with target.cursor() as cursor:
        if target.vendor == "postgresql":
            _lock(target, tables)
        for statement in target.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)


def _lock(target: BaseDatabaseWrapper, tables: list[str]) -> None:
    """Back off rather than deadlock with a server that takes its locks in another order."""
    for tries_left in reversed(range(_LOCK_TRIES)):
        try:
            with transaction.atomic(target.alias), target.cursor() as cursor:
                cursor.execute("SET LOCAL lock_timeout = '500ms'")
                cursor.execute(f"LOCK {', '.join(map(target.ops.quote_name, tables))}")
            return
        except OperationalError:
            if not tries_left:
                raise
            time.sleep(0.1)


def _copy(model: type[Model], source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    """Not with `bulk_create`, which would stamp each row with a new time."""
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    query = model._base_manager.order_by("pk").values_list(*(f.attname for f in fields)).query
    rows = query.get_compiler(connection=source).results_iter(chunked_fetch=True, chunk_size=_BATCH)
    columns = ", ".join(target.ops.quote_name(str(field.column)) for field in fields)
    slots = ", ".join(["%s"] * len(fields))
    insert = (
        f"INSERT INTO {target.ops.quote_name(model._meta.db_table)} ({columns}) VALUES ({slots})"
    )
    with target.cursor() as cursor:
        while batch := list(islice(rows, _BATCH)):
            values = [
                [f.get_db_prep_save(value, target) for f, value in zip(fields, row, strict=True)]
                for row in batch
            ]
            cursor.executemany(insert, values)


def _raise_sequence(model: type[Model], target: BaseDatabaseWrapper) -> None:
    table, key = model._meta.db_table, str(model._meta.pk.column)
    with target.cursor() as cursor:
        cursor.execute(
            f"SELECT setval(name, GREATEST(nextval(name), (SELECT MAX({key}) FROM {table})))"
            " FROM pg_get_serial_sequence(%s, %s) name",
            [table, key],
        )
