"""Generate items."""
