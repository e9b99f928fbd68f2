"""Chapter 19: Attention under one change."""
