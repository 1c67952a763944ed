"""Durable background work on Celery."""
