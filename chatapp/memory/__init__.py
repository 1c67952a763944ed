"""Stores what the engine decides: policies, compactions, facts and the recall index."""
