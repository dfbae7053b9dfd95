import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

/** A JupyterLab on loopback, under a path as a hub's would be, in which pip has installed the package. */
export class Jupyter {
  readonly home = mkdtempSync(join(tmpdir(), "stridelab-jupyter-"));
  readonly notebooks = join(this.home, "notebooks");
  /** It ends in a slash. */
  address = "";
  token = "";
  #process: ChildProcess | null = null;

  get pid(): number | undefined {
    return this.#process?.pid;
  }

  async start(): Promise<void> {
    const packages = join(this.home, "packages");
    const runtime = join(this.home, "runtime");
    for (const folder of [this.notebooks, runtime]) mkdirSync(folder, { recursive: true });
    const source = join(import.meta.dirname, "../../../app/notebook");
    execFileSync(
      "pip",
      ["install", "-q", "--no-index", "--no-deps", "--no-build-isolation", "-t", packages, source],
      {
        stdio: "pipe",
      },
    );
    const settings = {
      "ServerApp.ip": "127.0.0.1",
      "ServerApp.port": "0",
      "ServerApp.base_url": "/user/ada/",
      "ServerApp.root_dir": this.notebooks,
      "ServerApp.allow_root": "True",
      "ServerApp.log_level": "ERROR",
      "ServerApp.open_browser": "False",
      "LabApp.log_level": "ERROR",
      "LabApp.expose_app_in_browser": "True",
      // Each of these would otherwise reach for the internet.
      "LabApp.news_url": "",
      "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
      "LabApp.extension_manager": "readonly",
    };
    const options = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
    const own = {
      HOME: this.home,
      PYTHONPATH: packages,
      JUPYTER_RUNTIME_DIR: runtime,
      STRIDELAB_WORKSPACE: "",
    };
    this.#process = spawn("jupyter-lab", options, {
      stdio: ["ignore", "ignore", "inherit"],
      env: { ...process.env, ...own },
    });
    while (!this.address) {
      if (this.#process.exitCode !== null) throw new Error("Jupyter ended before it listened.");
      await setTimeout(100);
      const file = readdirSync(runtime).find((name) => /^jpserver-\d+\.json$/.test(name));
      const text = file ? readFileSync(join(runtime, file), "utf8") : "";
      if (!text) continue;
      ({ url: this.address, token: this.token } = JSON.parse(text) as { url: string; token: string });
    }
  }

  async remove(): Promise<void> {
    if (this.#process?.exitCode === null && this.#process.kill()) await once(this.#process, "exit");
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }
}
