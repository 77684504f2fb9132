"""The typed knowledge graph and the drug-disease task on it."""
