"""The workflow of Sosa et al. (2020): from a literature graph and Orphanet to candidates for rare diseases."""
