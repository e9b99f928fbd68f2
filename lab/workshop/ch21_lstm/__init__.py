"""Chapter 21: A character LSTM."""
