"""The search for the edit that undoes a failure."""

from scotoma.probes.why.probe import Why

__all__ = ["Why"]
