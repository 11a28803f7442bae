"""Intervals and tests for clustered data. Every function takes plain arrays."""
