"""Chapter 20: Adapting to an audience."""
