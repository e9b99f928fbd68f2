"""Chapter 7: Quantization, energy and access."""
