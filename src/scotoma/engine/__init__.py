"""Plan a run, ask the model, and resume."""
