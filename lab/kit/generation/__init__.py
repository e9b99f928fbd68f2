"""From logits to probabilities, to one chosen token, to text."""
