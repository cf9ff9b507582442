"""The probability that a signal is no planet of its star: scenarios, priors and follow-up."""
