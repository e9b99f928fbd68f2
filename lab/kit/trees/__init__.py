"""One forward pass over many sequences that begin alike."""
