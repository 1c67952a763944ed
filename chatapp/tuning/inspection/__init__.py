"""Answers to what administrators ask: what happened in a chat, and what it all came to."""
