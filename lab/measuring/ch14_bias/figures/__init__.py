"""The figures of chapter 14."""
