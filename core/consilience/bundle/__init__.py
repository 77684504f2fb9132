"""The bundle: one immutable, checksummed folder that holds a graph and the models trained on it."""
