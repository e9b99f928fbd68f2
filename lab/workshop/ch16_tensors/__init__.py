"""Chapter 16: Tensors, gradients and the record."""
