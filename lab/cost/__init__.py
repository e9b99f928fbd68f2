"""Part II: what it costs."""
