"""What the small models that are trained from nothing share."""
