"""The figures of chapter 21."""
