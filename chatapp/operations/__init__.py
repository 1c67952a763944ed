"""Running the server: its start, health, logs, limits on requests, and backups."""
