"""Making the bundled models again from the data folder."""
