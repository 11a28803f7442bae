"""How tasks and probes declare their metrics and claims."""
