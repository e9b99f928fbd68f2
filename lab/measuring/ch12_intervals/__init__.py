"""Chapter 12: Confidence intervals."""
