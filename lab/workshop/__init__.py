"""Part V: the workshop."""
