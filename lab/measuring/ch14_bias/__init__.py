"""Chapter 14: Bias in the benchmark."""
