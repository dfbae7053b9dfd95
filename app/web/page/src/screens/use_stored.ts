import { useState } from "preact/hooks";

import { attempt } from "../client/draft_store.ts";

/** State that this browser remembers, such as the theme. It is null until it has been set. */
export function useStored(name: string): [string | null, (value: string) => void] {
  const key = `stridelab ${name}`;
  const [value, setValue] = useState(() => attempt(() => localStorage.getItem(key)) ?? null);
  const store = (next: string) => {
    setValue(next);
    attempt(() => localStorage.setItem(key, next));
  };
  return [value, store];
}
