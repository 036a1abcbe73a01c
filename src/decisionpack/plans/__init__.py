"""Plan readers. Each gives the same `Plan`, and `sources.Sources` is the way in."""
