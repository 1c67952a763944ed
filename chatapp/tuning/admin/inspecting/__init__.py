"""Chats, compactions and facts in the admin."""
