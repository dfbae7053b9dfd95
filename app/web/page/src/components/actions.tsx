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

interface ActionButtonsProps {
  actions: Action[];
  look?: Look;
  /** The look of the last button, if it should stand out. */
  lastLook?: Look;
}

export function ActionButtons({ actions, look, lastLook = look }: ActionButtonsProps) {
  if (actions.length === 0) return null;
  return (
    <div class="buttons">
      {actions.map((action) => (
        <ActionButton key={action.id} action={action} look={action === actions.at(-1) ? lastLook : look} />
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

export function ActionMenu({ menu, look }: { menu: MenuPart; look?: "flat" | "raised" }) {
  return (
    <Menu label={menu.label} look={look}>
      <MenuGroups menu={menu} />
    </Menu>
  );
}
