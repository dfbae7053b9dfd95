import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const margin = 8;

/** Places an element under `anchor`, or over it if there is no room, and keeps it within the viewport. */
function place(element: HTMLElement, anchor: DOMRect): void {
  // In a notebook an ancestor may be what `position: fixed` refers to, so this measures where 0 lies.
  Object.assign(element.style, { left: "0", top: "0" });
  const own = element.getBoundingClientRect();
  const left = Math.max(margin, Math.min(anchor.left, innerWidth - own.width - margin));
  const fitsBelow = anchor.bottom + own.height + 2 * margin < innerHeight;
  const top = fitsBelow ? anchor.bottom + margin : Math.max(margin, anchor.top - own.height - margin);
  Object.assign(element.style, { left: `${left - own.left}px`, top: `${top - own.top}px` });
}

interface TooltipProps {
  /** Returns the part of the viewport that it explains. */
  anchor: () => DOMRect | undefined;
  /** Whether the pointer can enter it, to select its text or press its buttons. */
  isSolid?: boolean;
  children: ComponentChildren;
}

export function Tooltip({ anchor, isSolid = false, children }: TooltipProps) {
  const element = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const box = anchor();
    if (element.current && box) place(element.current, box);
  });
  return (
    <span ref={element} class={isSolid ? "tooltip solid" : "tooltip"}>
      {children}
    </span>
  );
}
