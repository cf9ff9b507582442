"""The style that all plots share. Each method keeps its own plots."""
