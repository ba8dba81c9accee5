"""Models, neighbour search and splitters."""
