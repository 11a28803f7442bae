"""The cause of a failure, or of a difference between two runs, shown by undoing it."""
