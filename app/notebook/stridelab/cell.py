"""One run of one cell: its server, its still output and its widget."""

from __future__ import annotations

import importlib.util
import time
import uuid
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from IPython.display import display

from .executable import LabError
from .options import Options
from .protocol import Canvas, Update
from .server import Server
from .still import Still

if TYPE_CHECKING:
    from .widget import CellWidget

POLL_SECONDS = 0.1
WIDTH = 760
PROGRAM_CANVASES: list[Canvas] = [
    {"name": "memory", "width": WIDTH},
    {"name": "picture", "width": WIDTH, "height": 340},
]


class Cell:
    """Has two outputs. The still one is all that a saved notebook needs, and the widget hides it while live.

    One output with both would not do: JupyterLab shows the widget's part even when the widget is gone.
    """

    def __init__(self, server: Server) -> None:
        self.server = server
        self._name = f"stridelab-{uuid.uuid4().hex}"
        self._widget: CellWidget | None = None
        self._output: Any = None

    def show_program(self, options: Options) -> None:
        try:
            self._settle()
            if options.lesson:
                self.server.command("showChapter", on=False)
                self.server.command("showOwnRun")
            for name, value in options.sliders:
                self._settle()
                self.server.command("setSlider", name=name, value=value)
            choices = {"picture": options.picture, "colour": options.colour}
            if any(choices.values()):
                self.server.command("setPicture", **{name: word for name, word in choices.items() if word})
            update = self._settle(PROGRAM_CANVASES)
        except KeyboardInterrupt:
            self.server.command("stop")
            self._show_still(self._program_still(self._settle(PROGRAM_CANVASES)))
            raise
        self._show(self._program_still(update), None)

    def show_figure(self, number: int) -> None:
        # Opening the lesson has started a build, which this cell has no use for.
        self.server.command("stop")
        self.server.command("showChapter", on=True)
        count = len(self._settle()["parts"]["figures"] or [])
        if not 1 <= number <= count:
            raise LabError(
                f"This lesson's chapter has no figure {number}. The number of its figures is {count}."
            )
        canvas: Canvas = {"name": f"figure:{number - 1}", "width": WIDTH}
        update = self._settle([canvas])
        still = Still(self._name)
        still.note((update["parts"]["figures"] or [])[number - 1]["message"])
        self._add_pictures(still, update, [canvas])
        self._show(still, number - 1)

    def close(self, reason: str) -> None:
        """Ends the server. The widget gives way to the still output, and shows `reason`."""
        if self._widget:
            self._widget.ended = reason
        self.server.close()

    def discard(self) -> None:
        """Frees all that is left of a cell whose outputs have been replaced."""
        self.server.close()
        if self._widget:
            self._widget.close()

    def _settle(self, canvases: Sequence[Canvas] = ()) -> Update:
        """Shows what the lab is doing until it has finished, and returns the whole snapshot."""
        request = {"tab": "kernel", "have": {}, "wait": False, "dark": False, "canvases": canvases}
        shown = ""
        while True:
            update: Update = self.server.call("api/poll", request)
            status = update["parts"]["status"]
            if not status["busy"]:
                return update
            if status["words"] != shown:
                progress = Still(self._name)
                progress.line(shown := status["words"])
                self._show_still(progress)
            time.sleep(POLL_SECONDS)

    def _program_still(self, update: Update) -> Still:
        still = Still(self._name)
        still.report(update["parts"])
        self._add_pictures(still, update, PROGRAM_CANVASES)
        return still

    def _add_pictures(self, still: Still, update: Update, canvases: Sequence[Canvas]) -> None:
        for canvas in canvases:
            if drawing := update["drawings"].get(canvas["name"]):
                png = self.server.call("api/export", {"format": "png", "dark": False, "canvas": canvas})
                still.picture(png["base64"], drawing)

    def _show_still(self, still: Still) -> None:
        if self._output is None:
            bundle = still.mime_bundle()
            self._output = display(bundle, raw=True, display_id=True)  # type: ignore[no-untyped-call]
        else:
            self._output.update(still.mime_bundle(), raw=True)

    def _show(self, still: Still, figure: int | None) -> None:
        script, styles = self.server.page_file("notebook.js"), self.server.page_file("notebook.css")
        if script is None or styles is None:
            still.line(
                "There are no sliders or hints, since the lab's page is not built. Run scripts/build-page."
            )
        elif importlib.util.find_spec("anywidget") is None:
            still.line("For sliders and hints, run %pip install anywidget, and then reload this page.")
        else:
            from .widget import CellWidget

            self._widget = CellWidget(self.server, script.decode(), styles.decode(), self._name, figure)
        self._show_still(still)
        if self._widget:
            display(self._widget)  # type: ignore[no-untyped-call]
