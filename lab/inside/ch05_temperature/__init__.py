"""Chapter 5: Temperature."""
