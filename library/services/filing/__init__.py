"""What the workers do with each document that arrives."""
