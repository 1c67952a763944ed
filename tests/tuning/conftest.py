from tests.loopback.fixtures import claude

__all__ = ["claude"]
