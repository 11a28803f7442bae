"""One file per probe: what it changes, what it measures, and what it compares."""
