import { useRef } from "preact/hooks";

/** Holds the value of the latest render, for a listener that outlives the render that made it. */
export function useLatest<T>(value: T): { readonly current: T } {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}
