"""The HTTP service and its playground. This needs the [serve] extra."""
