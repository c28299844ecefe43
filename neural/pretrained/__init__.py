"""Systems on a model that is downloaded."""
