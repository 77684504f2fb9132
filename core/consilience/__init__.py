"""What every service shares: the graph, path counts, bundles, the ranking contract and the client."""
