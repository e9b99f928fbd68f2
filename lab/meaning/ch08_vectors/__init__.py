"""Chapter 8: Vectors."""
