/** A file's text, with edits that are not known to be on the disk. */
export interface KeptDraft {
  file: string;
  text: string;
  /** The last version of the file that was seen on the disk. */
  savedBase: string;
  /** Whether it came in the page's address. Anyone can write an address, so the user must agree to it. */
  isCarried?: boolean;
}

export function isKeptDraft(value: unknown): value is KeptDraft {
  const fields = (value ?? {}) as Record<string, unknown>;
  return [fields.file, fields.text, fields.savedBase].every((field) => typeof field === "string");
}

/** Keeps drafts in the browser, so that they outlast the tab. Each tab writes under keys of its own. */
export class DraftStore {
  // Behind a proxy, several servers share one origin, and so one storage.
  readonly #prefix = `stridelab draft ${location.pathname} `;

  /** Returns every tab's drafts by their keys. */
  all(): Map<string, KeptDraft> {
    const drafts = new Map<string, KeptDraft>();
    const keys = attempt(() => Object.keys(localStorage)) ?? [];
    for (const key of keys.filter((one) => one.startsWith(this.#prefix))) {
      const draft = attempt((): unknown => JSON.parse(localStorage.getItem(key) ?? ""));
      if (isKeptDraft(draft)) drafts.set(key.slice(this.#prefix.length), draft);
    }
    return drafts;
  }

  put(key: string, { file, text, savedBase, isCarried }: KeptDraft): void {
    const stored = JSON.stringify({ file, text, savedBase, isCarried });
    attempt(() => localStorage.setItem(this.#prefix + key, stored));
  }

  remove(key: string): void {
    attempt(() => localStorage.removeItem(this.#prefix + key));
  }
}

/** The browser's storage may be full or forbidden, and the page must work without it. */
export function attempt<T>(useStorage: () => T): T | undefined {
  try {
    return useStorage();
  } catch {
    return undefined;
  }
}
