"""What fzf opens with. The usual one is remembered, since opening the index takes as long as starting fzf."""

from __future__ import annotations

import marshal
import os
import time

from fzf_ai import __version__, config, places
from fzf_ai.memo import file_stamp
from fzf_ai.render.ages import age_column
from fzf_ai.render.style import Style, colour_allowed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from fzf_ai.picker.geometry import Geometry
    from fzf_ai.search.view import View

_AGE_FIELD = 4


class Screen:
    def __init__(self, query: str, rows: str, texts: dict[str, str], returning: bool = False) -> None:
        self.query = query
        self.rows = rows
        self.texts = texts  # the prompt, header, list-label and footer
        self.returning = returning  # the cursor is to go back to where it was


def _path() -> str:
    return os.path.join(places.index_directory(), places.FIRST_SCREEN)


def circumstances(view: View, geometry: Geometry) -> str:
    """All that the screen for an empty query depends on. The picker checks it against the index all the same."""
    data = places.user_directory("data")
    files = os.path.join(places.index_directory(), places.CATALOG), f"{data}/data.sqlite", f"{data}/kept"
    here = view.place != "everywhere" and places.current_directory()
    stamps = [file_stamp(path) for path in (*files, config.config_path())]
    return repr((__version__, stamps, vars(view), here, geometry.columns, geometry.lines, colour_allowed()))


def recall(view: View, geometry: Geometry) -> Screen | None:
    try:
        with open(_path(), "rb", 0) as file:
            remembered_in, rows, texts = marshal.loads(file.readall())
        if remembered_in != circumstances(view, geometry):
            return None
        style, now = Style(colour_allowed()), time.time()
        for updated, fields in rows:
            fields[_AGE_FIELD] = age_column(style, now - updated)
        return Screen("", "".join(["\t".join(fields) + "\n" for _, fields in rows]), texts)
    except (OSError, EOFError, ValueError, TypeError, LookupError):
        return None


def remember(screen: Screen, times: list[float], remembered_in: str) -> None:
    """`times` are those of the rows' last messages."""
    rows = [(updated, line.split("\t")) for updated, line in zip(times, screen.rows.split("\n"), strict=False)]
    try:
        with open(_path(), "wb", opener=places.open_private) as file:  # a torn file fails to load
            file.write(marshal.dumps((remembered_in, rows, screen.texts)))
    except OSError:
        pass
