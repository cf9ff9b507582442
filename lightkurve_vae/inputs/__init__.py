"""Any accepted light curve and ephemeris become clean float64 arrays and three floats."""
