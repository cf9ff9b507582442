"""Where on the sky a dip comes from: centroids and difference images."""
