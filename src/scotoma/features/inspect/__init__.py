"""Show how a source is read."""
