"""Part I: inside a model."""
