"""Correcting tracked conversations in the browser. Its page needs the [serve] extra."""
