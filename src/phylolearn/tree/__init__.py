"""The array tree: read, repair, write, prune, graft and simulate it, and match names to its tips."""
