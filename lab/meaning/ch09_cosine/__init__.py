"""Chapter 9: Cosine similarity."""
