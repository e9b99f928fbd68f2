"""Part IV: measuring a model."""
