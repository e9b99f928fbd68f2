"""Chapter 10: Retrieval."""
