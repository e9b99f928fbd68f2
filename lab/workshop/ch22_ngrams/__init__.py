"""Chapter 22: Counting n-grams."""
