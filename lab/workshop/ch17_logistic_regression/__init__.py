"""Chapter 17: Logistic regression and optimizers."""
