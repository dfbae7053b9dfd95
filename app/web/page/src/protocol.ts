// What the page and `stridelab serve` say to each other. docs/serve.md explains the design and the guards.
//
// Every call is a POST of JSON to a relative address, with the token in the header `X-Stridelab-Token`. The
// server decides what is shown, what is offered and how it is worded, so the page only lays it out. No string
// is markup. Lines are counted from 1, and steps, choices and figures from 0. A file is named by its path from
// the workspace.

/** Each address, with what is sent to it and what comes back. */
export interface Calls {
  "api/poll": { request: Poll; reply: Update };
  "api/command": { request: CommandRequest; reply: CommandReply };
  "api/edit": { request: Edit; reply: EditReply };
  "api/complete": { request: CompletionRequest; reply: Completions };
  "api/explain": { request: NameRequest; reply: Tooltip };
  "api/files": { request: Record<string, never>; reply: FileList };
  "api/export": { request: ExportRequest; reply: Exported };
}

/**
 * The body of every reply whose status is not 200. The status is 400 for a malformed request, 401 for a wrong
 * token, 403 for a wrong Host or Origin, 413 for a body over 4 MiB, 422 for something that cannot be done, and
 * 503 while the server shuts down.
 */
export interface Failure {
  /** A sentence for the user. */
  error: string;
}

// ---- Polling ----

/**
 * Asks for the parts of the snapshot that differ from those that the page has. If none does, the reply waits
 * until one does, or for 20 seconds. To change a canvas or the hover, send a new poll: that ends the tab's
 * earlier one, whose reply must then be ignored.
 */
export interface Poll {
  /** A random name that lasts until the page is reloaded. */
  tab: string;
  /** `Update.versions` of the last reply that was applied, or {} at first. */
  have: Versions;
  /** If false, the reply comes at once. It is true by default. */
  wait?: boolean;
  dark?: boolean;
  /** The canvases to draw, 16 at most. Asking for a figure runs it. */
  canvases?: Canvas[];
  /** What the pointer is over. It fills `Snapshot.tooltip`, and highlights a thread and a line. */
  hover?: { canvas: CanvasName; target: Target } | null;
  /** The line of the editor that the pointer is over. The pictures highlight its accesses. */
  litLine?: number;
}

export type Versions = Record<string, string>;

export interface Update {
  /** The version of every part and of every canvas that was asked for, whether or not it has changed. */
  versions: Versions;
  parts: Partial<Snapshot>;
  /** A canvas is null while it has nothing to show, and should then take no room. */
  drawings: Partial<Record<CanvasName, Drawing | null>>;
}

/** All that the page shows. Each field is one part, which is sent again only when it changes. */
export interface Snapshot {
  status: Status;
  home: Home;
  /** Null unless `Status.screen` is "chapter". So is `figures`. */
  chapter: Chapter | null;
  figures: FigureControls[] | null;
  /** The rest are null on the home page, and where they do not apply, as `steps` outside a lesson. */
  steps: Steps | null;
  document: Document | null;
  code: CodeState | null;
  launch: LaunchPanel | null;
  picture: PicturePanel | null;
  details: Details | null;
  output: Output | null;
  tooltip: Tooltip | null;
}

// ---- Text and buttons ----

/** How something is coloured. It is never the only way in which a fact is told. */
export type Tone = "plain" | "muted" | "good" | "note" | "warning" | "error";

/** A button or a menu's item. Pressing it sends `command`. */
export interface Action {
  /** Unique among those on the screen, and the same from one snapshot to the next. */
  id: string;
  label: string;
  /** A tooltip, or the remark beside a menu's item. It may be empty. */
  tip: string;
  /** Whether it is the chosen tab, or is ticked. It is null for a button that has no such state. */
  selected: boolean | null;
  command: Command;
}

export interface Menu {
  label: string;
  groups: { heading: string; items: Action[] }[];
}

export interface Link {
  /** Follow "web" as an ordinary link. For any other, send `followLink`. */
  kind: "glossary" | "chapter" | "program" | "web";
  target: string;
  anchor: string;
}

/** A run of text in one style. A "\n" in it is a line break. */
export interface Span {
  text: string;
  code?: true;
  strong?: true;
  emphasized?: true;
  link?: Link;
}

export type SyntaxKind = "plain" | "keyword" | "cuda" | "number" | "string" | "comment" | "directive";
export type Token = [kind: SyntaxKind, text: string];

export type Block =
  | { kind: "heading"; level: number; anchor: string; text: Span[] }
  | { kind: "paragraph"; text: Span[] }
  | { kind: "code"; tokens: Token[] }
  /** `start` is null for bullets. */
  | { kind: "list"; start: number | null; items: Block[][] }
  | { kind: "quote"; blocks: Block[] }
  /** The first row holds the headings. */
  | { kind: "table"; columns: ("left" | "center" | "right")[]; rows: Span[][][] }
  /** Its canvas is `figure:INDEX`, and its controls are `Snapshot.figures[index]`. */
  | { kind: "figure"; index: number; caption: Span[] }
  | { kind: "rule" };

/** A finding, a hint, a remark or the like. Its title may be empty, and is coloured by `tone`. */
export interface Note {
  title: string;
  tone: Tone;
  paragraphs: { tone: Tone; blocks: Block[] }[];
  actions: Action[];
}

/** A heading and then lines of detail. There is nothing to show if `lines` is empty. */
export interface Tooltip {
  lines: string[];
}

// ---- The parts ----

export interface Status {
  /** Changes whenever something is opened or closed, or the server is restarted. */
  generation: string;
  screen: "home" | "chapter" | "workbench";
  /** Of what is open, or empty. */
  title: string;
  /** The id of the open lesson, or null. */
  lesson: string | null;
  /** Such as "Compiling…" or "3 of 7 steps pass". It may be empty. */
  words: string;
  /** Whether anything is being saved, compiled, run or checked. Once it is false, all parts are up to date. */
  busy: boolean;
  /** Stays until `dismiss` is sent. It may be empty. */
  notice: string;
  /** Whether there is a program for `run` and `stop` to act on. */
  canRun: boolean;
  /** Whether the lesson has a chapter, for `showChapter`. */
  hasChapter: boolean;
  /** Shown above the workbench: a demonstration's caption, or the way back from a figure's program. */
  banners: Note[];
  /** For the top bar: the quiz, the sweep and "Show all controls"; then comparing, the device and settings. */
  actions: Action[];
  menus: Menu[];
}

export interface Home {
  headline: string;
  /** Starts the course, or goes on with it. */
  next: Action;
  /** Such as "3 of 24 done". */
  progress: string;
  lessons: {
    id: string;
    number: number;
    title: string;
    /** The part of the course. Start a new group wherever it changes. */
    part: string;
    steps: number;
    stepsPassed: number;
    completed: boolean;
    /** Such as "2 of 7" or "20 min". */
    words: string;
  }[];
  demonstrations: { id: string; title: string; watch: Block[] }[];
}

export interface Chapter {
  /** The lesson's id, or "glossary". Keep the reader's place under this name. */
  id: string;
  /** Such as "Lesson 5 · Threads", or empty. */
  kicker: string;
  title: string;
  problems: Note[];
  blocks: Block[];
  /** What each term that the chapter links to means, by `Link.anchor`, to be shown in place. */
  definitions: Record<string, Block[]>;
  /** The titles of the lesson's steps, to end its own chapter with. Empty if `back` is not null. */
  exercise: string[];
  back: Action | null;
  /** When `jumps` changes, scroll to the heading `anchor`, or to the top if that is empty. */
  anchor: string;
  jumps: number;
}

export interface Slider {
  name: string;
  value: number;
  /** The ends of the track. A typed value may lie outside them. */
  least: number;
  most: number;
  /** If false, the track is logarithmic. */
  linear: boolean;
}

export interface FigureControls {
  /** For `setFigureSlider`. */
  sliders: Slider[];
  /** Shown in place of the picture, while it is being run for the first time or if it cannot be drawn. */
  message: Note | null;
  running: boolean;
  code: Token[];
  showsCode: boolean;
  actions: Action[];
}

export type Outcome = "waiting" | "failed" | "passed";

export interface Step {
  title: string;
  outcome: Outcome;
  /** Whether it is unfolded. Send `openStep` to change that. */
  open: boolean;
  /** The line of the student's file at which to begin it, or null. Scroll there when it is unfolded. */
  line: number | null;
  /** The next four are shown in this order. */
  failure: Note | null;
  text: Block[];
  criteria: { name: string; outcome: Outcome }[];
  /** What it waits for, and the hints that have been shown. */
  notes: Note[];
  /** Shows the next hint. */
  hint: Action | null;
}

export interface Steps {
  /** Shown above the steps, and `after` below them. */
  before: Note[];
  steps: Step[];
  /** Whether the outcomes are from before the last edit. */
  stale: boolean;
  after: Note[];
  question: {
    title: string;
    text: Block[];
    /** Send `answer` with a choice's index. The outcomes are all "waiting" until then. */
    choices: { text: Block[]; outcome: Outcome }[];
    chosen: number | null;
    explanation: Note | null;
  } | null;
}

/** The text in the editor. */
export interface Document {
  file: string;
  text: string;
  /** Depends only on the text, so it means the same to a restarted server. */
  version: string;
  /** True for the solution, a lesson's header or a recording's source. `file` is then only a title. */
  readOnly: boolean;
}

export interface CodeState {
  /** Whether `Snapshot.document` is on the disk. Keep a copy of an edit until its version has been saved. */
  saved: boolean;
  /** "saved", "editing", "not saved" and so on. */
  saveWords: string;
  /** Why it cannot be saved or shown, or empty. */
  problem: string;
  tabs: { action: Action; hasError: boolean }[];
  /** Such as "Back to my code". */
  actions: Action[];
  /** Whether `addSource` applies. */
  takesSources: boolean;
  /** For `Snapshot.document`. A line shows the label of its first mark. */
  marks: { line: number; tone: Tone; label: string; tip: string[] }[];
  /** The line for the arrow. Scroll to it when it changes. */
  currentLine: number | null;
  /** The line behind `Poll.hover`. */
  hoveredLine: number | null;
  /** Notes beside lines, such as "16/32", and what they mean. */
  gutter: { line: number; text: string; tone: Tone }[];
  gutterCaption: string;
  /** The lines that have one, or null if `setBreakpoint` is not offered. */
  breakpoints: number[] | null;
}

export interface LaunchPanel {
  /** Such as "add<<<4, 32>>> · 128 threads". */
  summary: string;
  /** For `setSlider`. While one is dragged, the value here may lag behind it. */
  sliders: Slider[];
  actions: Action[];
}

export interface PicturePanel {
  /** Shown in place of the canvas "picture" while there is none. */
  message: Note | null;
  /** Shown above it: whose program this is, the quiz's question, or that the code has changed since. */
  banners: Note[];
  /** A long run's progress. `share` is from 0 to 1. */
  progress: { words: string; detail: string; share: number | null } | null;
  tabs: Action[];
  /** The colours and the map's options. */
  menus: Menu[];
  /** The array that `setShape` lays out, or null. A length of 0 leaves the choice to the lab. */
  shape: { buffer: string; columns: number; rows: number } | null;
  /** While there is a sweep, the canvas "picture" holds its plots. Change it with `sweep`. */
  sweep: { axis: string; from: number; to: number; axes: Action[]; note: Note } | null;
  /** Null if the canvas "timeline" is. */
  timeline: {
    playing: boolean;
    /** Which launch of the kernel is shown, from 1, for `goToLaunch`. Null if there is only one. */
    launch: { number: number; of: number } | null;
    speeds: Menu;
  } | null;
}

export type DetailsTab = "findings" | "input" | "output" | "counters" | "thread" | "gpu";

export interface Reading {
  name: string;
  value: string;
  detail: string;
}

export interface Details {
  tabs: { id: DetailsTab; label: string; tip: string }[];
  /** When this becomes true, show the findings. */
  failedToCompile: boolean;
  findings: Note[];
  /** For `setInput`. */
  input: { arguments: string; input: string };
  counters: { notes: Note[]; readings: Reading[] };
  gpu: { notes: Note[]; readings: Reading[] };
  /** The tab also holds the canvas "thread". */
  thread: {
    actions: Action[];
    breakpoints: { place: string; line: number; file: number; condition: string; actions: Action[] }[];
    message: string;
  };
}

export interface Output {
  text: string;
  /** Says that there is none, or that it was cut short. It may be empty. */
  remark: string;
}

// ---- Pictures ----

export type CanvasName = "picture" | "memory" | "timeline" | "thread" | `figure:${number}`;

/** Lengths are CSS pixels. Only "picture" takes a height; the server works out the others'. */
export interface Canvas {
  name: CanvasName;
  width: number;
  height?: number;
}

/** An index into `Drawing.colors`, or -1 for none. */
export type Color = number;

/** Paint them in order, on `Drawing.background`. A stroke is centred on its edge. */
export type Shape =
  | [
      kind: "box",
      x: number,
      y: number,
      width: number,
      height: number,
      fill: Color,
      radius: number,
      stroke: Color,
      strokeWidth: number,
      dashed: boolean,
    ]
  /** `y` is the middle of the line. The fonts are Inter Regular, Inter SemiBold and Source Code Pro. */
  | [
      kind: "label",
      x: number,
      y: number,
      text: string,
      color: Color,
      size: number,
      font: "regular" | "bold" | "mono",
      align: "left" | "center" | "right",
    ]
  | [kind: "line", x1: number, y1: number, x2: number, y2: number, color: Color, width: number]
  /** A quadratic Bézier curve, whose control point is (cx, cy). */
  | [
      kind: "arc",
      x1: number,
      y1: number,
      x2: number,
      y2: number,
      color: Color,
      width: number,
      cx: number,
      cy: number,
    ]
  | [kind: "triangle", x1: number, y1: number, x2: number, y2: number, x3: number, y3: number, fill: Color]
  /** `rgba` is base64, row by row. Stretch it without smoothing. */
  | [
      kind: "bitmap",
      x: number,
      y: number,
      width: number,
      height: number,
      columns: number,
      rows: number,
      rgba: string,
    ];

/** Names something in a picture. The page only hands it back. */
export type Target = string;
/** Where two overlap, the later is on top. */
export type Hit = [x: number, y: number, width: number, height: number, target: Target];

export interface Drawing {
  width: number;
  height: number;
  /** CSS colours. */
  background: string;
  colors: string[];
  shapes: Shape[];
  hits: Hit[];
  /** The areas in which `zoom` and `pan` act. */
  grids: [x: number, y: number, width: number, height: number][];
  /** The picture in words, for a screen reader: a paragraph to each string. */
  description: string[];
  /** What is selected in it, to be announced when that changes. It may be empty. */
  selection: string;
}

// ---- Commands ----

export interface CommandRequest {
  command: Command;
  /** `Status.generation`. If something else has been opened since, a command for the old one is dropped. */
  generation?: string;
}

export interface CommandReply {
  /** If not null, put the cursor on this line, once the next poll has brought its file. */
  line: number | null;
  /** If not null, show this tab. */
  details: DetailsTab | null;
}

export type Command =
  /** What an `Action` sends. It does nothing if that is no longer offered. */
  | { type: "press"; id: string }
  | { type: "openLesson"; id: string }
  | { type: "openDemonstration"; id: string }
  /** A source, a header or a recording. */
  | { type: "openFile"; file: string }
  | { type: "newFile"; template: string; file: string }
  /** It never replaces a file. */
  | { type: "saveAs"; file: string }
  | { type: "addSource"; file: string }
  | { type: "compareWithFile"; file: string }
  | { type: "close" }
  /** Puts the starter back, and keeps the old file. Ask the student first. */
  | { type: "restartLesson" }
  | { type: "dismiss" }
  | { type: "showChapter"; on: boolean }
  | { type: "followLink"; link: Link }
  | { type: "setFigureSlider"; figure: number; name: string; value: number }
  /** Saves, compiles, runs and checks now. That also happens by itself when the edits pause. */
  | { type: "run" }
  | { type: "stop" }
  | { type: "setSlider"; name: string; value: number }
  /** `arguments` is split as a shell would. */
  | { type: "setInput"; arguments: string; input: string }
  | { type: "openStep"; step: number | null }
  /** With no step, it is the first that does not pass. */
  | { type: "showHint"; step?: number }
  | { type: "answer"; choice: number }
  /** Shows the student's own run, where a lesson has begun by showing the finished program's. */
  | { type: "showOwnRun" }
  /** Each is a name in lower case, such as "warp" or "thread", as in lesson.toml. */
  | { type: "setPicture"; picture?: string; colour?: string }
  | { type: "setShape"; columns: number; rows: number }
  | { type: "sweep"; axis: string; from: number; to: number }
  /** A click. With no target, it clears the selection. */
  | { type: "choose"; canvas: Canvas; target: Target | null }
  /** With no point, it zooms the main array or the timeline. A factor of 0 fits all of it in view. */
  | { type: "zoom"; canvas: Canvas; factor: number; x?: number; y?: number }
  /** Drags the array at (x, y). */
  | { type: "pan"; canvas: Canvas; x: number; y: number; dx: number; dy: number }
  /** For the arrow keys, in "picture" or a figure. */
  | { type: "moveCell"; canvas: Canvas; columns: number; rows: number }
  | { type: "moveThread"; by: number }
  | { type: "play"; on: boolean }
  | { type: "stepTime"; forwards: boolean }
  | { type: "goToLaunch"; number: number }
  /** With no `file`, the line is in the editor's. */
  | { type: "setBreakpoint"; line: number; file?: number; condition?: string }
  | { type: "removeBreakpoint"; line: number; file?: number };

// ---- Editing ----

/**
 * Replaces a file's text, whether or not the file is open, and makes the file if it is missing. If the file no
 * longer has the version `base`, and someone else changed it, this text still wins and the other is kept in a
 * new file beside it. Sending an edit twice does no harm.
 */
export interface Edit {
  file: string;
  text: string;
  /** The `Document.version` or `EditReply.version` that the text was made from. Empty for a new file. */
  base: string;
  /** As `Poll.tab`. `serial` grows with each of the tab's edits, so that a late one is ignored. */
  tab: string;
  serial: number;
}

export interface EditReply {
  version: string;
}

/** Places are indexes into the string, as JavaScript counts them. */
export interface CompletionRequest {
  text: string;
  cursor: number;
  /** Whether the user asked with a key, which offers more than typing does. */
  asked: boolean;
}

export interface Completions {
  from: number;
  to: number;
  /** The best first. They need no filtering. */
  names: { name: string; signature: string; help: string }[];
  /** The call that is open at the cursor. The argument there is `signature.slice(from, to)`. */
  call: { signature: string; help: string; from: number; to: number } | null;
}

/** Asks about a name under the pointer, such as "sum" or "threadIdx.x": its value, or CUDA's help. */
export interface NameRequest {
  name: string;
  line: number;
}

// ---- Files ----

export interface FileList {
  /** The workspace's sources, headers and recordings. */
  files: string[];
  templates: { file: string; title: string; description: string }[];
}

/** The shown run as a page of pictures, or the sweep as "csv". Nothing is written on the server. */
export interface ExportRequest {
  format: "svg" | "png" | "csv";
  dark?: boolean;
  /** If given, the file holds only this canvas. */
  canvas?: Canvas;
}

export interface Exported {
  name: string;
  mediaType: string;
  base64: string;
}
