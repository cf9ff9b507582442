"""The auto-encoders at run time: their inputs, their graphs and their latent space."""
