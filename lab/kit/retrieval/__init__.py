"""Documents, their pieces, their vectors, and ranking by them."""
