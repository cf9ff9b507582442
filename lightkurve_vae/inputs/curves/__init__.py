"""Light curves: reading them, and cleaning them into one `Curve`."""
