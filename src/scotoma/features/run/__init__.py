"""Profile a model on items."""
