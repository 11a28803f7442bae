"""Tune a model on what it failed, and judge on held-out items whether that helped."""
