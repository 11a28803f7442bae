"""Images drawn from a prompt, graded by a judge or by people."""
