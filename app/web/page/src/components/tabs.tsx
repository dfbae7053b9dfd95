import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

export interface Tab<Key> {
  key: Key;
  label: string;
  /** Takes the place of `label` in a narrow panel. */
  shortLabel: string;
  tip?: string;
}

interface TabsProps<Key> {
  label: string;
  tabs: readonly Tab<Key>[];
  chosen: Key;
  onChoose: (key: Key) => void;
  /** Whether the panel scrolls, in which case the keyboard must be able to reach it. */
  scrolls?: boolean;
  children: ComponentChildren;
}

/** A row of tabs over one panel. The row is one stop for Tab, and the arrow keys move within it. */
export function Tabs<Key extends string | number>(props: TabsProps<Key>) {
  const { tabs, chosen, onChoose } = props;
  const id = useId();
  const onKeyDown = (event: KeyboardEvent, from: number) => {
    const places: Partial<Record<string, number>> = {
      ArrowLeft: (from + tabs.length - 1) % tabs.length,
      ArrowRight: (from + 1) % tabs.length,
      Home: 0,
      End: tabs.length - 1,
    };
    const place = places[event.key];
    if (place === undefined || !tabs[place]) return;
    event.preventDefault();
    onChoose(tabs[place].key);
    (event.currentTarget as HTMLElement).parentElement?.querySelectorAll("button")[place]?.focus();
  };
  return (
    <>
      <div class="tab-row" hidden={tabs.length === 0}>
        <div class="tabs" data-count={Math.min(tabs.length, 5)} role="tablist" aria-label={props.label}>
          {tabs.map((tab, place) => (
            <button
              key={tab.key}
              type="button"
              role="tab"
              title={tab.tip}
              aria-selected={tab.key === chosen}
              aria-controls={id}
              tabIndex={tab.key === chosen ? 0 : -1}
              onClick={() => onChoose(tab.key)}
              onKeyDown={(event) => onKeyDown(event, place)}
            >
              <span class="long">{tab.label}</span>
              <span class="short">{tab.shortLabel}</span>
            </button>
          ))}
        </div>
      </div>
      <div
        id={id}
        class={props.scrolls ? "tab-panel scrolls" : "tab-panel"}
        role={tabs.length > 0 ? "tabpanel" : undefined}
        aria-label={tabs.find((tab) => tab.key === chosen)?.label}
        tabIndex={props.scrolls ? 0 : undefined}
      >
        {props.children}
      </div>
    </>
  );
}
