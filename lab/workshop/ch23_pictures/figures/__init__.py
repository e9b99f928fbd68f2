"""The figures of chapter 23."""
