"""The command line, and the work behind it: training, local ranking, export and evaluation."""
