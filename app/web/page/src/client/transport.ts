import type { Calls } from "../protocol.ts";

/** Carries one call to the server. It rejects with a Refusal, or with any other error if no answer came. */
export type Transport = <Path extends keyof Calls>(
  path: Path,
  request: Calls[Path]["request"],
) => Promise<Calls[Path]["reply"]>;

/** The server's own answer that it will not do something. The message is a sentence for the user. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }

  /** Whether the token is wrong, as it is once the server has been restarted. */
  get isLockout(): boolean {
    return this.status === 401;
  }
}

/** Tells the user why a call failed. */
export function wordsFor(error: unknown): string {
  return error instanceof Refusal ? error.message : "The lab did not answer. Try that again.";
}
