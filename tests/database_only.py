"""A pytest plugin for a second pass on another store: it leaves out tests that use no database."""


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not _uses_database(item)])
    items[:] = filter(_uses_database, items)


def _uses_database(item):
    return {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker(
        "django_db"
    )
