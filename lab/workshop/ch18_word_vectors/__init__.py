"""Chapter 18: Word vectors and a news classifier."""
