"""Part III: meaning as geometry."""
