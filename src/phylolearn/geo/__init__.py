"""Geography: rasters, sites, occurrences, and each species' climate."""
