/** Each icon is one path in a box of 16 by 16. */
const paths = {
  tick: "M3 8.5l3.2 3.2L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  ring: "M8 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8",
  down: "M4 6l4 4l4-4",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  play: "M5 3.5v9l7.5-4.5z",
  pause: "M4.5 3.5h1.5v9H4.5zM10 3.5h1.5v9H10z",
  back: "M4 4v8M12 4v8L6.5 8z",
  forward: "M12 4v8M4 4v8l5.5-4z",
};

export type IconName = keyof typeof paths;

/** An icon that only decorates, unless it has a label. */
export function Icon({ name, label }: { name: IconName; label?: string }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" role="img" aria-label={label} aria-hidden={!label}>
      <path d={paths[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  look?: "flat" | "primary";
  onClick: () => void;
}

export function IconButton({ icon, label, look = "flat", onClick }: IconButtonProps) {
  return (
    <button type="button" class={`icon-button ${look}`} aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
