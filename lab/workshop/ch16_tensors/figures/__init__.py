"""The figures of chapter 16."""
