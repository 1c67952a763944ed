"""Policies and replays in the admin."""
