"""The data folder, and measuring the bundled models against it."""
