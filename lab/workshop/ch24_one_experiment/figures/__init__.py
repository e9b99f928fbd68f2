"""The figures of chapter 24."""
