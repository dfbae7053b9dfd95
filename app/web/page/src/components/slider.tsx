import { useEffect, useId, useState } from "preact/hooks";

import type { Slider as SliderPart } from "../protocol.ts";
import { NumberField } from "./fields.tsx";

/** The track has this many positions. */
const positions = 1000;

function lengthOf({ least, linear }: SliderPart, value: number): number {
  const above = Math.max(value - least, 0);
  return linear ? above : Math.log1p(above / 3);
}

function spanOf(slider: SliderPart): number {
  return lengthOf(slider, Math.max(slider.most, slider.least + 1));
}

function positionOf(slider: SliderPart, value: number): number {
  return Math.round(positions * Math.min(1, lengthOf(slider, value) / spanOf(slider)));
}

function valueAt(slider: SliderPart, position: number, pixels: number): number {
  const length = (spanOf(slider) * position) / positions;
  const value = slider.least + Math.round(slider.linear ? length : 3 * Math.expm1(length));
  // Where one pixel spans several values, a power of two nearby is probably what was meant.
  const power = 2 ** Math.round(Math.log2(Math.max(value, 1)));
  const isNear = Math.abs(power / value - 1) < (1.5 * spanOf(slider)) / pixels;
  const snaps = !slider.linear && value > 16 && isNear && position < positions;
  return Math.min(snaps ? power : value, slider.most);
}

const arrowSteps: Partial<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
};

interface SliderProps {
  slider: SliderPart;
  /** Whether a run is under way, during which the server's value may lag. */
  isBusy: boolean;
  onChange: (value: number) => void;
}

export function Slider({ slider, isBusy, onChange }: SliderProps) {
  const id = useId();
  const [own, setOwn] = useState<number | null>(null);
  const [isHeld, setHeld] = useState(false);
  const value = own ?? slider.value;
  const position = positionOf(slider, value);
  useEffect(() => {
    if (own === null || isHeld || isBusy) return undefined;
    const timer = setTimeout(() => setOwn(null), own === slider.value ? 0 : 1000);
    return () => clearTimeout(timer);
  }, [own, isHeld, isBusy, slider.value]);
  const change = (next: number) => {
    if (next === value) return;
    setOwn(next);
    onChange(next);
  };
  const step = (by: number) => change(Math.min(Math.max(value + by, slider.least), slider.most));
  return (
    <div class="slider">
      <label for={id}>{slider.name}</label>
      <input
        id={id}
        type="range"
        max={positions}
        value={position}
        aria-valuetext={String(value)}
        style={{ "--filled": `${(100 * position) / positions}%` }}
        onPointerDown={() => setHeld(true)}
        onPointerUp={() => setHeld(false)}
        onPointerCancel={() => setHeld(false)}
        onKeyDown={(event) => {
          const by = arrowSteps[event.key];
          if (by === undefined) return;
          event.preventDefault();
          step(by);
        }}
        onInput={({ currentTarget: track }) => {
          const moved = track.valueAsNumber;
          const next = valueAt(slider, moved, track.clientWidth);
          // A screen reader moves the thumb by one position, which may be less than one whole number.
          if (next === value && !isHeld) step(Math.sign(moved - position));
          else change(next);
          track.valueAsNumber = positionOf(slider, next);
        }}
      />
      <NumberField label={`${slider.name}, as a number`} value={value} onCommit={change} />
    </div>
  );
}
