"""What a model is asked to do. Each task is a folder, which asks, grades and measures its own items."""
