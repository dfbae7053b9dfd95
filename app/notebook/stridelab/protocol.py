"""The fields that this package reads of the lab's JSON. app/web/page/src/protocol.ts defines them all."""

from __future__ import annotations

from typing import Literal, TypedDict

Tone = Literal["plain", "muted", "good", "note", "warning", "error"]
Outcome = Literal["waiting", "failed", "passed"]


class Lesson(TypedDict):
    """An entry of `stridelab lessons --json`."""

    id: str
    files: list[str]
    starter: str


class Span(TypedDict, total=False):
    text: str
    code: bool


class Block(TypedDict, total=False):
    """Outside a chapter, a block is either a paragraph, with `text`, or a listing, with `tokens`."""

    text: list[Span]
    tokens: list[tuple[str, str]]


class Paragraph(TypedDict):
    blocks: list[Block]


class Note(TypedDict):
    title: str
    tone: Tone
    paragraphs: list[Paragraph]


class Status(TypedDict):
    words: str
    busy: bool
    notice: str


class Step(TypedDict):
    title: str
    outcome: Outcome
    open: bool
    failure: Note | None
    text: list[Block]
    notes: list[Note]


class Steps(TypedDict):
    before: list[Note]
    steps: list[Step]
    after: list[Note]


class Details(TypedDict):
    findings: list[Note]


class Output(TypedDict):
    text: str
    remark: str


class Launch(TypedDict):
    summary: str


class Picture(TypedDict):
    message: Note | None
    banners: list[Note]


class Figure(TypedDict):
    message: Note | None


class Snapshot(TypedDict):
    status: Status
    steps: Steps | None
    details: Details | None
    output: Output | None
    launch: Launch | None
    picture: Picture | None
    figures: list[Figure] | None


class Canvas(TypedDict, total=False):
    name: str
    width: int
    height: int


class Drawing(TypedDict):
    width: float
    description: list[str]


class Update(TypedDict):
    versions: dict[str, str]
    parts: Snapshot
    drawings: dict[str, Drawing | None]
