"""What the browser pages share: a stylesheet, the conversation view and the state panel.

The scripts are ES modules with no build step. A server mounts `SHARED` at /shared, and a page that
must be one file carries them inside it.
"""

from pathlib import Path

SHARED = Path(__file__).parent / "assets"
