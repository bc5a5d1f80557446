"""Training, for every architecture. This needs the [train] extra."""
