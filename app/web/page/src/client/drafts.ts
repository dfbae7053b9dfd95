import type { Document } from "../protocol.ts";
import type { DraftStore, KeptDraft } from "./draft_store.ts";
import type { LabClient } from "./lab_client.ts";
import { Listeners } from "./listeners.ts";
import { randomName } from "./random_name.ts";
import { Refusal } from "./transport.ts";

interface Draft extends KeptDraft {
  /** The version that the server is believed to have. */
  base: string;
  /** The texts that were sent since the last answer. The server may have any of them. */
  unanswered: string[];
  /** In whose name it is sent. */
  tab: string;
  /** It is "held" once the server has taken it, and the snapshot is at least as new as that. */
  stage: "unsent" | "sent" | "held" | "refused";
}

/** A draft that another tab, or an earlier page in this one, left behind. */
export interface Leftover extends KeptDraft {
  key: string;
}

const retryMs = 1000;

/**
 * Sees each edit onto the disk. A draft is kept, in memory and in the browser's storage, from the keystroke
 * until the server says that the file is saved. If the connection fails before then, it is sent again.
 */
export class Drafts {
  readonly #lab: LabClient;
  readonly #store: DraftStore;
  readonly #drafts = new Map<string, Draft>();
  #leftovers: Leftover[];
  #serial = 0;
  #wasConnected = false;
  #sending = Promise.resolve();
  #retry: ReturnType<typeof setTimeout> | undefined;

  readonly #changes = new Listeners();
  readonly subscribe = this.#changes.add;

  constructor(lab: LabClient, store: DraftStore, carried: KeptDraft[]) {
    this.#lab = lab;
    this.#store = store;
    const arrivals = carried.map((draft) => ({ ...draft, key: randomName(), isCarried: true }));
    this.#leftovers = [...arrivals, ...[...store.all()].map(([key, draft]) => ({ ...draft, key }))];
    // They are no longer in the address, and must outlast a reload.
    for (const arrival of arrivals) store.put(arrival.key, arrival);
    lab.beforeCommand = () => this.#flush();
    lab.subscribe(() => this.#follow());
  }

  /** What the editor should hold: the server's document, or this tab's text while that is newer. */
  shown(): Document | null {
    const document = this.#lab.parts.document ?? null;
    const draft = document && !document.readOnly ? this.#drafts.get(document.file) : undefined;
    return document && draft && draft.stage !== "held" ? { ...document, text: draft.text } : document;
  }

  isEmpty(): boolean {
    return this.#drafts.size === 0;
  }

  /** The drafts that the server does not have. */
  undelivered(): KeptDraft[] {
    return [...this.#drafts.values()].filter(({ stage }) => stage === "unsent" || stage === "refused");
  }

  leftovers(): readonly Leftover[] {
    return this.#leftovers;
  }

  /** A leftover of the shown file, which the user must restore or discard. */
  offered(): Leftover | undefined {
    const document = this.#lab.parts.document;
    return this.#leftovers.find(({ file }) => file === document?.file && !document.readOnly);
  }

  /** Replaces the text of the shown file. */
  edit(text: string): void {
    const { document, code } = this.#lab.parts;
    if (!document || document.readOnly) return;
    const earlier = this.#drafts.get(document.file);
    const base = earlier && earlier.stage !== "held" ? earlier.base : document.version;
    const savedBase = earlier?.savedBase ?? (code?.saved ? document.version : "");
    const unanswered = earlier?.unanswered ?? [];
    this.#begin({
      file: document.file,
      text,
      base,
      savedBase,
      unanswered,
      tab: this.#lab.tab,
      stage: "unsent",
    });
  }

  restore(leftover: Leftover): void {
    const { file, text, savedBase } = leftover;
    // It goes in another tab's name, so that the server keeps whatever has been written since.
    this.#begin({
      file,
      text,
      savedBase,
      base: savedBase,
      unanswered: [],
      tab: randomName(),
      stage: "unsent",
    });
    this.discard(leftover);
  }

  discard(leftover: Leftover): void {
    this.#leftovers = this.#leftovers.filter((other) => other !== leftover);
    this.#store.remove(leftover.key);
    this.#changes.notify();
  }

  #keyOf({ file }: Draft): string {
    return `${this.#lab.tab} ${file}`;
  }

  #begin(draft: Draft): void {
    this.#drafts.set(draft.file, draft);
    this.#store.put(this.#keyOf(draft), draft);
    this.#changes.notify();
    void this.#flush();
  }

  #flush(): Promise<void> {
    this.#sending = this.#sending.then(async () => {
      for (const draft of this.#drafts.values()) {
        if (draft.stage === "unsent" && this.#lab.connection === "connected") await this.#send(draft);
      }
    });
    return this.#sending;
  }

  async #send(draft: Draft): Promise<void> {
    const { file, text, base, tab, unanswered } = draft;
    if (!unanswered.includes(text)) unanswered.push(text);
    try {
      const { version } = await this.#lab.call("api/edit", { file, text, base, tab, serial: ++this.#serial });
      // More may have been typed meanwhile, and that builds on what has just arrived.
      (this.#drafts.get(file) ?? draft).base = version;
      unanswered.length = 0;
      draft.stage = "sent";
      void this.#lab.refresh().then(() => {
        if (draft.stage === "sent") draft.stage = "held";
        this.#follow();
      });
    } catch (error) {
      if (error instanceof Refusal && !error.isLockout) {
        draft.stage = "refused";
        this.#lab.report(error);
      } else {
        clearTimeout(this.#retry);
        this.#retry = setTimeout(() => void this.#flush(), retryMs);
      }
    }
    this.#changes.notify();
  }

  #follow(): void {
    const isConnected = this.#lab.connection === "connected";
    for (const draft of this.#drafts.values()) {
      if (!isConnected) draft.stage = "unsent";
      else if (!this.#wasConnected) this.#rebase(draft);
      else this.#settle(draft);
    }
    this.#wasConnected = isConnected;
    if (isConnected) this.#settleLeftover();
    if (isConnected && this.undelivered().length > 0) void this.#flush();
    this.#changes.notify();
  }

  /** After a gap in the connection, this may be a new server, which has only what the old one saved. */
  #rebase(draft: Draft): void {
    const document = this.#lab.parts.document;
    const isOwn =
      document?.file === draft.file &&
      (document.version === draft.base || draft.unanswered.includes(document.text));
    draft.base = isOwn ? document.version : draft.savedBase;
  }

  /** Forgets a draft once it is on the disk, or once a later edit from elsewhere has taken its place. */
  #settle(draft: Draft): void {
    const { document, code, status } = this.#lab.parts;
    const isShown = document?.file === draft.file && !document.readOnly;
    if (draft.stage !== "held") return;
    if (isShown ? !code?.saved && document.version === draft.base : status?.busy) return;
    this.#drafts.delete(draft.file);
    this.#store.remove(this.#keyOf(draft));
  }

  /** Deals with a leftover that needs no question, because the file has it already or has not changed. */
  #settleLeftover(): void {
    const leftover = this.offered();
    const document = this.#lab.parts.document;
    if (!leftover || !document || this.#drafts.has(leftover.file)) return;
    if (leftover.text === document.text) this.discard(leftover);
    else if (leftover.savedBase === document.version && !leftover.isCarried) this.restore(leftover);
  }
}
