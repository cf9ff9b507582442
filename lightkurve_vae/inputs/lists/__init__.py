"""Lists of signals and of stars, and finding their files."""
