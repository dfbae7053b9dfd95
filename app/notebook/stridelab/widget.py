"""The kernel's half of a cell's widget, which passes the browser's calls on to the cell's server.

The browser never reaches the server itself. On Colab it could not, and this way it never learns the token.
The other half is app/web/page/src/notebook.
"""

from __future__ import annotations

from typing import Any

import anywidget
import traitlets

from .executable import LabError
from .server import Server

FONTS = "fonts/"


class CellWidget(anywidget.AnyWidget):
    #: The class of the output that shows the same run without a kernel.
    still = traitlets.Unicode().tag(sync=True)
    #: Which of the chapter's figures it shows, from 0, or None for the cell's own program.
    figure = traitlets.Int(None, allow_none=True).tag(sync=True)
    #: The widget's shadow root needs its own copy of the styles, so they are not anywidget's `_css`.
    styles = traitlets.Unicode().tag(sync=True)
    #: Why the widget is no longer live. It is empty until then.
    ended = traitlets.Unicode().tag(sync=True)

    def __init__(self, server: Server, script: str, styles: str, still: str, figure: int | None) -> None:
        self._server = server
        self._esm = script
        super().__init__(styles=styles, still=still, figure=figure)
        self.on_msg(self._answer)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return {**data, "text/plain": "Run this cell to use its sliders and buttons."}, metadata

    def _answer(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        """Each reply is sent before this returns, since only then is Colab known to be listening."""
        path = message["path"]
        try:
            if path.startswith(FONTS):
                self.send({"id": message["id"], "reply": None}, [self._server.page_file(path) or b""])
                return
            # A poll that waited would hold up the kernel.
            request = {**message["request"], "wait": False} if path == "api/poll" else message["request"]
            self.send({"id": message["id"], "reply": self._server.call(path, request)})
        except LabError as error:
            if not self._server.is_running():
                self.ended = self.ended or str(error)
            self.send({"id": message["id"], "error": str(error)})
