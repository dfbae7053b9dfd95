import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { useStored } from "./use_stored.ts";

interface SplitterProps {
  /** The splitter sets `--NAME-size` on its parent, to a percentage of the parent's size. */
  name: string;
  label: string;
  /** Where the panel that it resizes lies. */
  side: "left" | "right" | "bottom";
}

const [least, most] = [12, 62];
const keySteps: Partial<Record<string, number>> = { ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 };

/** The gap between two panels, which can be dragged or moved with the arrow keys. */
export function Splitter({ name, label, side }: SplitterProps) {
  const element = useRef<HTMLDivElement>(null);
  const [stored, store] = useStored(`${name} size`);
  const [share, setShare] = useState(least);
  const shareAt = (x: number, y: number) => {
    const room = element.current?.parentElement?.getBoundingClientRect() ?? new DOMRect();
    const shares = {
      left: (x - room.left) / room.width,
      right: (room.right - x) / room.width,
      bottom: (room.bottom - y) / room.height,
    };
    return 100 * shares[side] || least;
  };
  const measure = () => {
    const own = element.current?.getBoundingClientRect() ?? new DOMRect();
    setShare(Math.round(shareAt(own.x + own.width / 2, own.y + own.height / 2)));
  };
  useLayoutEffect(() => {
    if (stored) element.current?.parentElement?.style.setProperty(`--${name}-size`, `${Number(stored)}%`);
    measure();
  }, [name, stored]);
  const resize = (to: number) => store(Math.min(Math.max(to, least), most).toFixed(2));
  return (
    <div
      ref={element}
      class={`splitter ${side}`}
      role="separator"
      aria-label={label}
      aria-orientation={side === "bottom" ? "horizontal" : "vertical"}
      aria-valuenow={share}
      tabIndex={0}
      onFocus={measure}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId))
          resize(shareAt(event.clientX, event.clientY));
      }}
      onKeyDown={(event) => {
        const step = keySteps[event.key];
        if (step) resize(share + (side === "left" ? step : -step));
      }}
    />
  );
}
