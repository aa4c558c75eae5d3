"""The manual, which Help leads to."""

from tracking.ui.manual import manual

manual()
