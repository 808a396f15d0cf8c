"""How much of the effect came through people who clicked."""
