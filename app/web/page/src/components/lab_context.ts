import { createContext } from "preact";
import { useContext, useLayoutEffect, useReducer } from "preact/hooks";

import type { LabClient } from "../client/lab_client.ts";
import type { CanvasName, Drawing, Snapshot } from "../protocol.ts";
import { useLatest } from "./use_latest.ts";

export const LabContext = createContext<LabClient | null>(null);

export function useLab(): LabClient {
  const lab = useContext(LabContext);
  if (!lab) throw new Error("This component must be inside a LabContext.");
  return lab;
}

interface Store {
  subscribe: (listener: () => void) => () => void;
}

/** Returns what `read` does, and renders again whenever a change in `store` makes that another value. */
export function useStore<T>(store: Store, read: () => T): T {
  const value = read();
  const latest = useLatest({ value, read });
  const [, render] = useReducer<number, null>((count) => count + 1, 0);
  useLayoutEffect(() => {
    const check = () => {
      if (!Object.is(latest.current.read(), latest.current.value)) render(null);
    };
    check();
    return store.subscribe(check);
  }, [store]);
  return value;
}

export function usePart<Name extends keyof Snapshot>(name: Name): Snapshot[Name] | null {
  const lab = useLab();
  return useStore(lab, () => lab.parts[name] ?? null);
}

export function useDrawing(name: CanvasName): Drawing | null {
  const lab = useLab();
  return useStore(lab, () => lab.drawings[name] ?? null);
}
