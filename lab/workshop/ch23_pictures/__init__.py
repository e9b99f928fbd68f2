"""Chapter 23: Pictures."""
