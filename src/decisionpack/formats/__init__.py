"""Wire formats: codecs between files and the domain model."""
