"""Questions with options, a yes or no, a short answer, or fields to extract."""
