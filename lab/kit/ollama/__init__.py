"""Serving the roster's weights through Ollama. Needs no torch."""
