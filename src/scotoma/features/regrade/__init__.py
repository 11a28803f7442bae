"""Grade a run's stored replies again."""
