"""Chats, messages and attachments."""
