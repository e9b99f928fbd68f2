"""Chapter 1: A first run."""
