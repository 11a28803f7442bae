"""Stored runs: open, list, export, bundle and delete them."""
