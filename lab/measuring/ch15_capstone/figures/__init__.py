"""The figures of chapter 15."""
