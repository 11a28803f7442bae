"""The workspace: one SQLite database, and source pictures by content hash."""
