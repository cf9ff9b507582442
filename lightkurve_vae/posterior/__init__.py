"""The posterior of a transit, or of all the planets of a star."""
