"""The workspace: one SQLite database, and source images by content hash."""
