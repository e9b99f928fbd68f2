"""Chapter 2: Tokens."""
