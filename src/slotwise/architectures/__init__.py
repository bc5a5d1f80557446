"""The architectures, and what they share."""
