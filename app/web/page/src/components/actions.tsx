import type { Action, Menu as MenuPart } from "../protocol.ts";
import { useLab } from "./lab_context.ts";
import { Menu, MenuHeading, MenuItem } from "./menu.tsx";

type Look = "flat" | "raised" | "outlined" | "primary";

export function ActionButton({ action, look = "outlined" }: { action: Action; look?: Look }) {
  const lab = useLab();
  return (
    <button
      type="button"
      class={look}
      title={action.tip || undefined}
      aria-pressed={action.selected ?? undefined}
      onClick={() => lab.send(action.command)}
    >
      {action.label}
    </button>
  );
}

export function ActionButtons({ actions, look }: { actions: Action[]; look?: Look }) {
  if (actions.length === 0) return null;
  return (
    <div class="buttons">
      {actions.map((action) => (
        <ActionButton key={action.id} action={action} look={look} />
      ))}
    </div>
  );
}

export function MenuGroups({ menu }: { menu: MenuPart }) {
  const lab = useLab();
  return (
    <>
      {menu.groups.map(({ heading, items }) => (
        <>
          {heading && <MenuHeading>{heading}</MenuHeading>}
          {items.map(({ id, label, tip, selected, command }) => (
            <MenuItem
              key={id}
              label={label}
              note={tip}
              ticked={selected ?? undefined}
              onClick={() => lab.send(command)}
            />
          ))}
        </>
      ))}
    </>
  );
}

export function ActionMenu({ menu, ...style }: { menu: MenuPart; look?: "flat" | "raised"; side?: "left" }) {
  return (
    <Menu label={menu.label} {...style}>
      <MenuGroups menu={menu} />
    </Menu>
  );
}
