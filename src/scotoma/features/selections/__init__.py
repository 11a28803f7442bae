"""Saved sets of a run's items."""
