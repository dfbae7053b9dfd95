import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

import { Icon } from "./icon.tsx";

interface MenuProps {
  label: string;
  look?: "flat" | "raised";
  /** Which edge of the button the list lines up with. */
  side?: "left" | "right";
  children: ComponentChildren;
}

/** A button that unfolds a list of buttons. Choosing one, Escape, or moving the focus away folds it again. */
export function Menu({ label, look = "raised", side = "right", children }: MenuProps) {
  const [isOpen, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const close = () => {
    setOpen(false);
    opener.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (!isOpen) return;
    if (event.key === "Escape") close();
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll("button")];
    const from = buttons.indexOf(event.target as HTMLButtonElement);
    buttons.at((from + (event.key === "ArrowDown" ? 1 : -1)) % buttons.length)?.focus();
  };
  return (
    <div
      class="menu"
      onKeyDown={onKeyDown}
      onFocusOut={(event) => {
        const next = event.relatedTarget;
        if (next instanceof Node && !event.currentTarget.contains(next)) setOpen(false);
      }}
    >
      <button ref={opener} type="button" class={look} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span class="clipped">{label}</span>
        <Icon name="down" />
      </button>
      {isOpen && (
        <>
          <div class="menu-backdrop" onClick={close} />
          <div class={`menu-items ${side}`} onClick={close}>
            {children}
          </div>
        </>
      )}
    </div>
  );
}

interface MenuItemProps {
  label: string;
  note?: string;
  /** Absent for an item that is an action, and not a choice. */
  ticked?: boolean;
  onClick: () => void;
}

export function MenuItem({ label, note, ticked, onClick }: MenuItemProps) {
  return (
    <button type="button" class="menu-item" aria-pressed={ticked} onClick={onClick}>
      <span class="menu-tick">{ticked && <Icon name="tick" />}</span>
      <span class="grows">{label}</span>
      {note && <span class="muted">{note}</span>}
    </button>
  );
}

export function MenuHeading({ children }: { children: string }) {
  return <p class="menu-heading">{children}</p>;
}
