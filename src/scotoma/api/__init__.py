"""`Run`, and one function per verb. The command line calls nothing else to do its work."""
