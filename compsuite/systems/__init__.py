"""Finding and building systems: the registry, the catalogue, plug-ins and saved models."""
