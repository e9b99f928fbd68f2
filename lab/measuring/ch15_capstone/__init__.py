"""Chapter 15: Capstone: a test of your own."""
