// The way to a cell's server leads through the kernel. app/notebook/stridelab/widget.py is the other end.
import { Listeners } from "../client/listeners.ts";
import { randomName } from "../client/random_name.ts";
import { Refusal } from "../client/transport.ts";

/** The widget's traits. widget.py says what each means. */
interface Traits {
  still: string;
  figure: number | null;
  styles: string;
  ended: string;
}

interface Answer {
  id: string;
  reply?: unknown;
  error?: string;
}

/** The part of anywidget's model that is used here. */
export interface Model {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  on(event: "msg:custom", listener: (answer: Answer, buffers: DataView<ArrayBuffer>[]) => void): void;
  on(event: "change:ended" | "comm_live_update", listener: () => void): void;
  send(message: { id: string; path: string; request: unknown }): void;
}

/** A kernel that is running a cell may answer nothing until that has ended. */
const patienceMs = 4000;

/** Carries calls to the kernel, and knows whether that still answers. */
export class Kernel {
  /** Whether a call has waited long enough for the user to wonder. */
  isLate = false;
  readonly #model: Model;
  readonly #changes = new Listeners();
  readonly subscribe = this.#changes.add;
  /** Every view of the widget, in every tab, receives every answer, so the ids are random. */
  readonly #waiting = new Map<string, (answer: Answer, buffers: DataView<ArrayBuffer>[]) => void>();
  #isGone = false;

  constructor(model: Model) {
    this.#model = model;
    model.on("msg:custom", (answer, buffers) => this.#waiting.get(answer.id)?.(answer, buffers));
    model.on("change:ended", () => this.#changes.notify());
    model.on("comm_live_update", () => {
      this.#isGone = true;
      this.#changes.notify();
    });
  }

  /** Why there will be no more answers, or an empty string. */
  get whyEnded(): string {
    const gone =
      "The kernel that ran this cell has ended. Run the cell again to use its sliders and buttons.";
    return this.#model.get("ended") || (this.#isGone ? gone : "");
  }

  /** It never gives up, since a busy kernel answers in the end, and would then answer each retry too. */
  call(path: string, request: unknown): Promise<{ reply: unknown; bytes?: DataView<ArrayBuffer> }> {
    const id = randomName();
    const timer = setTimeout(() => this.#setLate(true), patienceMs);
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, ({ reply, error }, [bytes]) => {
        this.#waiting.delete(id);
        clearTimeout(timer);
        this.#setLate(false);
        if (error === undefined) resolve({ reply, bytes });
        else reject(new Refusal(422, error));
      });
      this.#model.send({ id, path, request });
    });
  }

  #setLate(isLate: boolean): void {
    this.isLate = isLate;
    this.#changes.notify();
  }
}
