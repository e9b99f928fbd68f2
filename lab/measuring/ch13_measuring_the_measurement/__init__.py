"""Chapter 13: Measuring the measurement."""
