"""Yes and no."""

import re
from collections.abc import Iterator

VALUES = ("true", "false")
_BOOLEAN = re.compile(
    r"\b(?:(?P<true>true|yes|yeah|yep|^(?:y|1|on)$)|false|no|nope|^(?:n|0|off)$)\b", re.IGNORECASE
)


def scan(text: str) -> Iterator[tuple[int, int, str]]:
    """Each yes or no in the text: its start, its end, and "true" or "false"."""
    for match in _BOOLEAN.finditer(text):
        yield *match.span(), "true" if match["true"] else "false"
