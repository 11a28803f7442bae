"""Write corrupted copies of images."""
