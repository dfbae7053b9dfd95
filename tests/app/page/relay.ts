import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** Passes connections on to a server, as `ssh -L` does, and can cut them. */
export class Relay {
  readonly #sockets = new Set<Socket>();
  readonly #listener = createServer((browser) => this.#join(browser));
  readonly #target: URL;
  #isCut = false;

  constructor(target: URL) {
    this.#target = target;
  }

  /** Returns the server's address by way of the relay. */
  async start(): Promise<URL> {
    await once(this.#listener.listen(0, "127.0.0.1"), "listening");
    const address = new URL(this.#target);
    address.port = String((this.#listener.address() as AddressInfo).port);
    return address;
  }

  cut(): void {
    this.#isCut = true;
    for (const socket of this.#sockets) socket.destroy();
  }

  mend(): void {
    this.#isCut = false;
  }

  stop(): void {
    this.cut();
    this.#listener.close();
  }

  #join(browser: Socket): void {
    if (this.#isCut) {
      browser.destroy();
      return;
    }
    const server = connect(Number(this.#target.port), "127.0.0.1");
    for (const [from, to] of [
      [browser, server],
      [server, browser],
    ] as const) {
      this.#sockets.add(from);
      from.pipe(to);
      from.on("error", () => to.destroy());
      from.on("close", () => this.#sockets.delete(from));
    }
  }
}
