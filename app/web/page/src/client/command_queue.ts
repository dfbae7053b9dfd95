import type { Command, CommandRequest } from "../protocol.ts";

/** Returns one command that does the work of two in a row, or null if there is none. */
function merged(first: Command, second: Command): Command | null {
  if (first.type === "setSlider" && second.type === "setSlider" && first.name === second.name) return second;
  if (first.type === "setFigureSlider" && second.type === "setFigureSlider")
    return first.figure === second.figure && first.name === second.name ? second : null;
  if (first.type === "choose" && second.type === "choose")
    return first.canvas.name === "timeline" && second.canvas.name === "timeline" ? second : null;
  if (first.type === "pan" && second.type === "pan" && first.canvas.name === second.canvas.name)
    return { ...first, dx: first.dx + second.dx, dy: first.dy + second.dy };
  if (first.type === "zoom" && second.type === "zoom" && first.canvas.name === second.canvas.name)
    return first.factor === 0 ? null : { ...second, factor: first.factor * second.factor };
  return null;
}

function isGesture(command: Command | undefined): boolean {
  return command?.type === "zoom" || command?.type === "pan";
}

/**
 * Sends commands one at a time, so that they arrive in order. The moves of a drag are merged while they wait,
 * so a slow connection never falls behind the pointer.
 */
export class CommandQueue {
  readonly #deliver: (request: CommandRequest) => Promise<void>;
  readonly #waiting: CommandRequest[] = [];
  #isSending = false;

  /** `deliver` must not reject. */
  constructor(deliver: (request: CommandRequest) => Promise<void>) {
    this.#deliver = deliver;
  }

  push(request: CommandRequest): void {
    // A pinch sends zooms and pans in turn, so each is merged with the one before last.
    const isPinch = isGesture(request.command) && isGesture(this.#waiting.at(-1)?.command);
    const earlier = this.#waiting
      .slice(isPinch ? -2 : -1)
      .findLast(({ command }) => command.type === request.command.type);
    const both =
      earlier && earlier.generation === request.generation && merged(earlier.command, request.command);
    if (both) earlier.command = both;
    else this.#waiting.push(request);
    if (!this.#isSending) void this.#drain();
  }

  async #drain(): Promise<void> {
    this.#isSending = true;
    for (let next; (next = this.#waiting.shift());) await this.#deliver(next);
    this.#isSending = false;
  }
}
