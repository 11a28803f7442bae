"""Find where a vision-language model fails, and see why."""
