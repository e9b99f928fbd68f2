"""Banks of multiple-choice questions: reading them, giving them and reporting on them."""
