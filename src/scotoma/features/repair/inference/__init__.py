"""Fixes that need no training: they change what a model is asked, and how its replies are weighed."""
