"""Finding what the user did not give: the duration, or the whole ephemeris."""
