"""Putting a page's styles, scripts and data inside it, so that it is one file."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from slotwise.pages import SHARED

_PLACE = re.compile(r"/\*(styles|modules|data)\*/")
_IMPORT = re.compile(r'^(import .* from )"(.*/([^/]+\.js))";$', re.MULTILINE)


def as_one_file(page: Path, data: Any) -> str:
    """The HTML file, with `/*styles*/`, `/*modules*/` and `/*data*/` filled in.

    The styles are the shared ones and the page's own. The modules are an import map of the page's
    script and all that it imports, each under its file's name alone.
    """
    sheets = [SHARED / "base.css", page.with_suffix(".css")]
    modules: dict[str, str] = {}
    _add_module(page.with_suffix(".js"), modules)
    parts = {
        "styles": "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets),
        "modules": _in_a_script({"imports": modules}),
        "data": _in_a_script(data),
    }
    return _PLACE.sub(lambda place: parts[place[1]], page.read_text(encoding="utf-8"))


def _add_module(path: Path, modules: dict[str, str]) -> None:
    source = path.read_text(encoding="utf-8")
    modules[path.name] = "data:text/javascript," + quote(_IMPORT.sub(r'\1"\3";', source))
    for _, relative, name in _IMPORT.findall(source):
        if name not in modules:
            _add_module(path.parent / relative, modules)


def _in_a_script(data: Any) -> str:
    """JSON that cannot end the element that holds it."""
    return json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
