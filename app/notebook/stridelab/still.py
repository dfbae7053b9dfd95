"""A cell's result as plain HTML and text, which a saved notebook shows with no kernel and no script."""

from __future__ import annotations

from html import escape

from .protocol import Block, Drawing, Note, Outcome, Snapshot, Steps, Tone

# Text keeps the notebook's own colour, so that it can be read in any theme. Only a bar beside it is coloured.
BARS: dict[Tone, str] = {"good": "#2e9e5b", "note": "#3b82d6", "warning": "#d08a16", "error": "#d9453d"}
MARKS: dict[Outcome, str] = {"passed": "✓", "failed": "✗", "waiting": "○"}
OUTCOMES: dict[Outcome, str] = {"passed": "passes", "failed": "fails", "waiting": "waiting"}


def as_html(text: str) -> str:
    # A notebook would typeset whatever lies between two dollar signs in one piece of text.
    return escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


class Still:
    """Is written from top to bottom. Every string that it is given is text, and none is markup."""

    def __init__(self, name: str) -> None:
        """`name` is the class by which the cell's widget hides this while the widget is live."""
        self._name = name
        self._html: list[str] = []
        self._text: list[str] = []

    def mime_bundle(self) -> dict[str, str]:
        html = f'<div class="{self._name} tex2jax_ignore mathjax_ignore">{"".join(self._html)}</div>'
        return {"text/html": html, "text/plain": "\n".join(self._text)}

    def line(self, text: str, strong: bool = False) -> None:
        if text:
            words = f"<strong>{as_html(text)}</strong>" if strong else as_html(text)
            self._add(f'<p style="margin: 4px 0">{words}</p>', text)

    def picture(self, png_base64: str, drawing: Drawing) -> None:
        description = " ".join(drawing["description"])
        self._add(
            f'<div><img src="data:image/png;base64,{escape(png_base64)}" width="{drawing["width"]:.0f}"'
            f' alt="{escape(description)}"></div>',
            description,
        )

    def note(self, note: Note | None) -> None:
        if note is None:
            return
        bar = BARS.get(note["tone"], "#8a8f98")
        self._html.append(f'<div style="border-left: 3px solid {bar}; padding-left: 10px; margin: 8px 0">')
        self.line(note["title"], strong=True)
        for paragraph in note["paragraphs"]:
            self._blocks(paragraph["blocks"])
        self._html.append("</div>")

    def report(self, snapshot: Snapshot) -> None:
        """Adds all that comes before the pictures."""
        self.line(snapshot["status"]["words"], strong=True)
        self.line(snapshot["status"]["notice"])
        for finding in snapshot["details"]["findings"] if snapshot["details"] else []:
            self.note(finding)
        if (output := snapshot["output"]) and output["text"]:
            self.line("Output", strong=True)
            self._listing(output["text"])
            self.line(output["remark"])
        if snapshot["steps"]:
            self._steps(snapshot["steps"])
        if picture := snapshot["picture"]:
            for note in [*picture["banners"], picture["message"]]:
                self.note(note)
        if snapshot["launch"]:
            self.line(snapshot["launch"]["summary"])

    def _steps(self, steps: Steps) -> None:
        for note in steps["before"]:
            self.note(note)
        for number, step in enumerate(steps["steps"], 1):
            outcome = step["outcome"]
            self.line(f"{MARKS[outcome]} Step {number}, {step['title']}: {OUTCOMES[outcome]}", step["open"])
            if step["open"]:
                self.note(step["failure"])
                self.note({"title": "", "tone": "plain", "paragraphs": [{"blocks": step["text"]}]})
                for note in step["notes"]:
                    self.note(note)
        for note in steps["after"]:
            self.note(note)

    def _blocks(self, blocks: list[Block]) -> None:
        for block in blocks:
            if "tokens" in block:
                self._listing("".join(text for _, text in block["tokens"]))
                continue
            spans = block["text"]
            html = "".join(
                f"<code>{escape(span['text'])}</code>" if span.get("code") else as_html(span["text"])
                for span in spans
            )
            self._add(f'<p style="margin: 4px 0">{html}</p>', "".join(span["text"] for span in spans))

    def _listing(self, text: str) -> None:
        style = "margin: 4px 0; max-height: 24em; overflow: auto"
        self._add(f'<pre style="{style}">{escape(text)}</pre>', text.rstrip("\n"))

    def _add(self, html: str, text: str) -> None:
        self._html.append(html)
        self._text.append(text)
