"""Chapter 3: Parameters."""
