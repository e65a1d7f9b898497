"""One resource a module, each with a `router`."""
