"""Chapter 24: One experiment, start to finish."""
