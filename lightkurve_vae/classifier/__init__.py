"""The bundled classifiers: what they read of a fold, and the odds that they give."""
