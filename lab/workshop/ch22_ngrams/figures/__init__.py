"""The figures of chapter 22."""
