"""Knowledge-graph embeddings, trained with torch on a GPU where there is one."""
