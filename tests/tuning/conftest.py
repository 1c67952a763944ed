from tests.loopback.fixtures import claude  # noqa: F401
