"""How the arms are compared, and whether they can be."""
