"""Chapter 6: Bits and precision."""
