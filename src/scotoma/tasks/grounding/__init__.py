"""Boxes and points: where in an image something is."""
