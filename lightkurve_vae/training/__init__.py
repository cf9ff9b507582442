"""The training loop, its examples, and fitting a user's own model."""
