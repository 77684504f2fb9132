"""Case-based reasoning over paths, with each query's neighbourhood cached."""
