"""The scan over periods and durations, and its significance. It returns peaks."""
