"""Dashboards and replays in the admin."""
