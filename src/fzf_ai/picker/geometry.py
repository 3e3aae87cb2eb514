"""How the screen is shared between the list and the preview."""

_WIDE = 150  # columns from which the preview goes beside the list
_TALL = 16  # lines from which there is room for a preview at all
_SIDES = ("right", "down", "left", "up")
_BORDERS = {"right": "left", "down": "top", "left": "right", "up": "bottom"}


class Geometry:
    def __init__(self, columns: int, lines: int) -> None:
        self.columns = columns
        self.lines = lines
        self.hidden = lines < _TALL
        self._moves = 0

    @property
    def side(self) -> str:
        return _SIDES[((self.columns < _WIDE) + self._moves) % len(_SIDES)]

    def move_preview(self) -> None:
        self._moves += not self.hidden
        self.hidden = False

    @property
    def _is_beside(self) -> bool:
        return self.side in ("left", "right")

    @property
    def _pane_size(self) -> int:
        return min(self.columns * 42 // 100, 110) if self._is_beside else max((self.lines - 5) // 2, 2)

    @property
    def preview_window(self) -> str:
        shown = "hidden" if self.hidden else "nohidden"
        return f"{self.side},{self._pane_size},border-{_BORDERS[self.side]},noinfo,{shown}"

    @property
    def footer_lines(self) -> int:
        return min(self.lines // 8, 4) or 1

    @property
    def list_width(self) -> int:
        """Less the pointer and the marker, and the preview with its border."""
        return max(self.columns - 3 - (self._pane_size + 3) * (self._is_beside and not self.hidden), 20)
