"""A user's table, turned once into a `Dataset`."""
