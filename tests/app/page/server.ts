import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** A `stridelab serve` on loopback, with a temporary workspace that outlasts restarts. */
export class Server {
  readonly workspace = mkdtempSync(join(tmpdir(), "stridelab-page-"));
  address = new URL("about:blank");
  readonly #program: string;
  #process: ChildProcess | null = null;

  constructor(program = process.env.STRIDELAB) {
    if (!program) throw new Error("STRIDELAB must name the lab. scripts/test-page sets it.");
    this.#program = program;
  }

  /** Port 0 means any free one. With no token, the server makes a new one. */
  async start({ port = "0", token = "", options = [] as string[] } = {}): Promise<void> {
    const all = ["serve", "--port", port, "--workspace", this.workspace, "--until-input-ends", ...options];
    const child = spawn(this.#program, all, {
      stdio: ["pipe", "pipe", "inherit"],
      env: { ...process.env, STRIDELAB_TOKEN: token || undefined },
    });
    this.#process = child;
    for await (const line of createInterface(child.stdout)) {
      const address = /http:\S+/.exec(line);
      if (!address) continue;
      this.address = new URL(address[0]);
      return;
    }
    throw new Error("The server ended before it printed its address.");
  }

  async stop(signal: "SIGTERM" | "SIGKILL" = "SIGTERM"): Promise<void> {
    const child = this.#process;
    this.#process = null;
    if (child?.exitCode === null && child.kill(signal)) await once(child, "exit");
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.workspace, { recursive: true, force: true, maxRetries: 3 });
  }

  read(file: string): string {
    return readFileSync(join(this.workspace, file), "utf8");
  }

  write(file: string, text: string): void {
    writeFileSync(join(this.workspace, file), text);
  }

  /** The copies that the lab has made of a file whose edits conflicted. */
  copiesOf(stem: string): string[] {
    return readdirSync(this.workspace).filter((name) => name.startsWith(`${stem}.outside`));
  }
}
