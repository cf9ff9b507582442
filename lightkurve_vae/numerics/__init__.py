"""Array types, robust statistics, rates and nearest neighbours."""
