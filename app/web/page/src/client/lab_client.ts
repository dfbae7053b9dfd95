import type {
  Canvas,
  CanvasName,
  Command,
  CommandReply,
  CommandRequest,
  Poll,
  Snapshot,
  Update,
  Versions,
} from "../protocol.ts";
import { CommandQueue } from "./command_queue.ts";
import { Listeners } from "./listeners.ts";
import { randomName } from "./random_name.ts";
import { Refusal, type Transport, wordsFor } from "./transport.ts";

export type Connection = "connecting" | "connected" | "lost" | "refused";

const retryMs = 1000;

/** Keeps a copy of the server's snapshot and drawings up to date, and passes commands on. */
export class LabClient {
  readonly call: Transport;
  readonly tab = randomName();
  parts: Partial<Snapshot> = {};
  drawings: Update["drawings"] = {};
  connection: Connection = "connecting";
  /** Why the last command failed, or why the server refuses this page. Empty if there is no reason. */
  problem = "";
  /** Every command waits for this, so that it acts on the text that the user sees. */
  beforeCommand = (): Promise<void> => Promise.resolve();
  /** While this holds, no poll waits on the server. Call `refresh` when it no longer does. */
  mayRest = (): boolean => false;

  readonly #changes = new Listeners();
  readonly #replies = new Listeners<[CommandReply]>();
  readonly subscribe = this.#changes.add;
  readonly onReply = this.#replies.add;

  readonly #commands = new CommandQueue((request) => this.#deliver(request));
  readonly #canvases = new Map<CanvasName, Canvas>();
  #wishes: Pick<Poll, "dark" | "hover" | "litLine"> = {};
  #versions: Versions = {};
  #lastChapter = "";
  #isRunning = false;
  /** Whether the next poll must be answered at once, because it asks for something new. */
  #isUrgent = true;
  #interrupt: () => void = () => undefined;
  #awaitingPoll: (() => void)[] = [];

  constructor(transport: Transport) {
    this.call = transport;
  }

  start(): void {
    this.#isRunning = true;
    void this.#follow();
  }

  stop(): void {
    this.#isRunning = false;
    this.#interrupt();
  }

  readonly send = (command: Command): void => {
    this.#commands.push({ command, generation: this.parts.status?.generation });
  };

  /** Resolves once a poll that began after this call has been applied, or has failed. */
  refresh(): Promise<void> {
    this.#hurry();
    return new Promise((resolve) => this.#awaitingPoll.push(resolve));
  }

  showCanvas(canvas: Canvas): void {
    this.#canvases.set(canvas.name, canvas);
    this.#hurry();
  }

  hideCanvas(name: CanvasName): void {
    if (this.#canvases.delete(name)) this.#hurry();
  }

  setDark(dark: boolean): void {
    this.#wish({ dark });
  }

  setHover(hover: Poll["hover"]): void {
    this.#wish({ hover });
  }

  setLitLine(litLine: number | undefined): void {
    this.#wish({ litLine });
  }

  setProblem(problem: string): void {
    if (problem === this.problem) return;
    this.problem = problem;
    this.#changes.notify();
  }

  /** Tells the user why a call failed. */
  readonly report = (error: unknown): void => {
    this.setProblem(wordsFor(error));
  };

  #wish(change: Partial<Poll>): void {
    const wishes = { ...this.#wishes, ...change };
    if (JSON.stringify(wishes) === JSON.stringify(this.#wishes)) return;
    this.#wishes = wishes;
    this.#hurry();
  }

  #hurry(): void {
    this.#isUrgent = true;
    this.#interrupt();
  }

  async #deliver(request: CommandRequest): Promise<void> {
    try {
      await this.beforeCommand();
      const reply = await this.call("api/command", request);
      this.setProblem("");
      if (reply.line !== null || reply.details !== null)
        void this.refresh().then(() => this.#replies.notify(reply));
    } catch (error) {
      this.report(error);
    }
  }

  async #follow(): Promise<void> {
    while (this.#isRunning) {
      const awaiting = this.#awaitingPoll.splice(0);
      const succeeded = await this.#pollOnce();
      for (const resolve of awaiting) resolve();
      if (!succeeded) await new Promise((resolve) => setTimeout(resolve, retryMs));
    }
  }

  async #pollOnce(): Promise<boolean> {
    const wait = !this.#isUrgent;
    this.#isUrgent = false;
    // Only a poll that waits is given up for a newer one. Otherwise a moving pointer would starve them all.
    const interrupted = new Promise<null>((resolve) => {
      this.#interrupt = wait ? () => resolve(null) : () => undefined;
    });
    if (wait && this.mayRest()) {
      await interrupted;
      return true;
    }
    const canvases = [...this.#canvases.values()];
    const poll = { ...this.#wishes, tab: this.tab, have: this.#versions, wait, canvases };
    let update;
    try {
      update = await Promise.race([this.call("api/poll", poll), interrupted]);
    } catch (error) {
      this.#fail(error);
      return false;
    }
    if (update) this.#apply(update, canvases);
    return true;
  }

  /**
   * A figure that is out of sight keeps its drawing, and so its height, until another chapter is shown. The
   * reader's place is then the same on coming back from the code.
   */
  #takeDrawings(drawings: Update["drawings"], asked: Canvas[]): void {
    const chapter = this.parts.chapter?.id ?? this.#lastChapter;
    const isSameChapter = chapter === this.#lastChapter;
    this.#lastChapter = chapter;
    const kept = Object.entries(this.drawings).filter(
      ([name]) => isSameChapter || asked.some((canvas) => canvas.name === name),
    );
    const fresh = Object.entries(drawings).filter(
      ([name]) => this.parts.chapter ?? !name.startsWith("figure:"),
    );
    this.drawings = Object.fromEntries([...kept, ...fresh]);
  }

  #apply({ versions, parts, drawings }: Update, asked: Canvas[]): void {
    this.parts = { ...this.parts, ...parts };
    this.#takeDrawings(drawings, asked);
    this.#versions = versions;
    if (this.connection !== "connected") this.problem = "";
    this.connection = "connected";
    this.#changes.notify();
  }

  #fail(error: unknown): void {
    this.connection = error instanceof Refusal ? "refused" : "lost";
    this.problem = error instanceof Refusal && !error.isLockout ? error.message : "";
    this.#versions = {};
    this.#isUrgent = true;
    this.#changes.notify();
  }
}
