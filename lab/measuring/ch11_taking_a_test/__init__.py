"""Chapter 11: Taking a test."""
