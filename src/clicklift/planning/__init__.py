"""Before the test: size, assignment and simulation."""
