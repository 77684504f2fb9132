"""Rankers on degree-weighted path counts, which are computed in parallel on Ray."""
