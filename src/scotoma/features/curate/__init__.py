"""Build a benchmark from the items that mislead a panel of models."""
