"""Target pixel files and cutouts."""
