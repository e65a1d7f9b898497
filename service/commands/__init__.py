"""One command a module. Each imports its heavy parts when it runs, so that the others start fast."""
