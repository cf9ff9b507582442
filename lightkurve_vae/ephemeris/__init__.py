"""From a user's arguments, or a peak of the search, to a settled ephemeris."""
