"""The pages that show what happened: chats, compactions, attempts, facts and the dashboard."""

from chatapp.tuning.admin.inspecting import attempts, chats, compactions, facts, readings

__all__ = ["attempts", "chats", "compactions", "facts", "readings"]
