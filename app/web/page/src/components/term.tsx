import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import { Tooltip } from "./tooltip.tsx";

interface TermProps {
  definition: ComponentChildren;
  onLookUp: () => void;
  children: ComponentChildren;
}

/** A word of the glossary. Pointing at it shows what it means, and pressing it keeps that open. */
export function Term({ definition, onLookUp, children }: TermProps) {
  const [state, setState] = useState<"closed" | "pointed" | "kept">("closed");
  const word = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (state === "closed" || !word.current) return undefined;
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const close = () => setState("closed");
    const { ownerDocument, parentElement } = word.current;
    const closeIfOutside = (event: Event) => {
      if (parentElement && !event.composedPath().includes(parentElement)) close();
    };
    ownerDocument.addEventListener("keydown", (event) => event.key === "Escape" && close(), options);
    ownerDocument.addEventListener("scroll", close, options);
    ownerDocument.addEventListener("pointerdown", closeIfOutside, options);
    ownerDocument.addEventListener("focusin", closeIfOutside, options);
    return () => listening.abort();
  }, [state]);
  return (
    <span
      onMouseEnter={() => state === "closed" && setState("pointed")}
      onMouseLeave={() => state === "pointed" && setState("closed")}
    >
      <button
        ref={word}
        type="button"
        class="term"
        aria-expanded={state === "kept"}
        onClick={() => setState(state === "kept" ? "closed" : "kept")}
      >
        {children}
      </button>
      {state !== "closed" && (
        <Tooltip isSolid anchor={() => word.current?.getBoundingClientRect()}>
          {definition}
          <button type="button" class="link" onClick={onLookUp}>
            Open the glossary
          </button>
        </Tooltip>
      )}
    </span>
  );
}
