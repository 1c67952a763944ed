"""Runs of the replay lab."""
