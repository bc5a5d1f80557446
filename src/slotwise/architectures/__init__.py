"""The architectures. Outside its own package, none is treated differently from the others."""
