"""Matplotlib's canvas for PNG, with quicker text."""
# mypy: allow-untyped-calls

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg, get_hinting_flag
from matplotlib.font_manager import findfont, get_font


class _Renderer(RendererAgg):
    def draw_text(  # type: ignore[override]
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, **more: Any
    ) -> None:
        """Draw a plain line in one piece. Letter by letter, text is a third of an image's time."""
        font = get_font(findfont(prop))
        if angle or not s.strip() or not all(map(font.get_char_index, map(ord, set(s)))):
            super().draw_text(gc, x, y, s, prop, angle, **more)
            return
        font.set_size(prop.get_size_in_points(), self.dpi)
        font.set_text(s, 0, flags=get_hinting_flag())
        font.draw_glyphs_to_bitmap()
        cover = font.get_image()[::-1]
        ink = np.empty((*cover.shape, 4), np.uint8)
        ink[..., :3], ink[..., 3] = np.multiply(gc.get_rgb()[:3], 255), cover
        left, below = font.get_bitmap_offset()[0] / 64, font.get_descent() / 64
        self.draw_image(gc, round(x + left), round(self.height - y - below) - 1, ink)


class PngCanvas(FigureCanvasAgg):
    """The figure must have its final size before anything is measured."""

    @cached_property
    def _quick(self) -> RendererAgg:
        return _Renderer(*self.get_width_height(), self.figure.dpi)

    def get_renderer(self) -> RendererAgg:
        return self._quick
