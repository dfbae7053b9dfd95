import { useState } from "preact/hooks";

import type { PicturePanel as PicturePart } from "../protocol.ts";
import { ActionButtons, MenuGroups } from "./actions.tsx";
import { DrawingCanvas } from "./drawing_canvas.tsx";
import { NumberField } from "./fields.tsx";
import { IconButton } from "./icon.tsx";
import { useDrawing, useLab, usePart } from "./lab_context.ts";
import { Menu, MenuItem } from "./menu.tsx";
import { Note, Notes } from "./note.tsx";
import { Tabs } from "./tabs.tsx";

function SweepControls({ sweep }: { sweep: NonNullable<PicturePart["sweep"]> }) {
  const { send } = useLab();
  const { axis, from, to } = sweep;
  return (
    <>
      <div class="toolbar">
        <ActionButtons actions={sweep.axes} look="raised" />
        <span>from</span>
        <NumberField
          label="From"
          value={from}
          onCommit={(next) => send({ type: "sweep", axis, from: next, to })}
        />
        <span>to</span>
        <NumberField
          label="To"
          value={to}
          onCommit={(next) => send({ type: "sweep", axis, from, to: next })}
        />
      </div>
      <Note note={sweep.note} look="listed" />
    </>
  );
}

function ShapeFields({ shape: { buffer, columns, rows } }: { shape: NonNullable<PicturePart["shape"]> }) {
  const { send } = useLab();
  return (
    <div class="toolbar">
      <code>{buffer}</code>
      <span>Row length</span>
      <NumberField
        label="Row length"
        value={columns}
        onCommit={(next) => send({ type: "setShape", columns: next, rows })}
      />
      <span>Rows in a slice</span>
      <NumberField
        label="Rows in a slice"
        value={rows}
        onCommit={(next) => send({ type: "setShape", columns, rows: next })}
      />
      <span class="muted">0 leaves it to the lab.</span>
    </div>
  );
}

/** What stands under the picture: its colours, zooming, the array's shape, and the picture in words. */
function PictureFoot({ picture: { shape, menus } }: { picture: PicturePart }) {
  const { send } = useLab();
  const drawing = useDrawing("picture");
  const [unfolded, setUnfolded] = useState<"words" | "shape" | null>(null);
  const zoom = (factor: number) => {
    if (drawing)
      send({
        type: "zoom",
        canvas: { name: "picture", width: drawing.width, height: drawing.height },
        factor,
      });
  };
  const toggle = (part: typeof unfolded) => setUnfolded(unfolded === part ? null : part);
  return (
    <>
      <div class="toolbar picture-foot">
        {menus.map((menu) => (
          <Menu label={menu.label} side="left">
            <MenuGroups menu={menu} />
            {shape && menu === menus.at(-1) && (
              <MenuItem
                label={`Set the length of ${shape.buffer}'s rows`}
                ticked={unfolded === "shape"}
                onClick={() => toggle("shape")}
              />
            )}
          </Menu>
        ))}
        <span class="grows" />
        {drawing && (
          <button
            type="button"
            class="flat"
            title="Say in words what the picture shows"
            aria-expanded={unfolded === "words"}
            onClick={() => toggle("words")}
          >
            Describe
          </button>
        )}
        {drawing && drawing.grids.length > 0 && (
          <div class="zoom">
            <IconButton icon="minus" label="Zoom out" onClick={() => zoom(0.5)} />
            <IconButton icon="plus" label="Zoom in" onClick={() => zoom(2)} />
            <IconButton icon="fit" label="Fit all of it in view" onClick={() => zoom(0)} />
          </div>
        )}
      </div>
      {unfolded === "shape" && shape && <ShapeFields shape={shape} />}
      {unfolded === "words" && drawing && (
        <div class="description prose scrolls" role="group" aria-label="The picture in words" tabIndex={0}>
          {[...drawing.description, drawing.selection].map((paragraph) => paragraph && <p>{paragraph}</p>)}
        </div>
      )}
    </>
  );
}

function Progress({ progress }: { progress: NonNullable<PicturePart["progress"]> }) {
  return (
    <div class="run-progress">
      <p>{progress.words}</p>
      <progress aria-label="The run's progress" value={progress.share ?? undefined} />
      <p class="muted">{progress.detail}</p>
    </div>
  );
}

export function PicturePanel() {
  const { send } = useLab();
  const picture = usePart("picture");
  if (!picture) return null;
  const { tabs, message, progress } = picture;
  const chosen = tabs.find((tab) => tab.selected) ?? tabs[0];
  // A warning comes and goes with each edit, so it lies over the picture, which then keeps its size.
  const warnings = picture.banners.filter(
    ({ paragraphs, actions }) => paragraphs[0]?.tone === "warning" && actions.length === 0,
  );
  return (
    <section class="panel picture-panel" aria-label="Picture">
      <Notes notes={picture.banners.filter((banner) => !warnings.includes(banner))} look="banner" />
      {picture.sweep && <SweepControls sweep={picture.sweep} />}
      <Tabs
        label="Pictures"
        tabs={tabs.map(({ id, label, tip }) => ({
          key: id,
          label,
          shortLabel: id.slice(id.lastIndexOf("/") + 1),
          tip,
        }))}
        chosen={chosen?.id ?? ""}
        onChoose={(id) => tabs.filter((tab) => tab.id === id).forEach((tab) => send(tab.command))}
      >
        <DrawingCanvas name="picture" label={chosen?.label ?? "Picture"} />
        {warnings.length > 0 && (
          <div class="over-picture veil">
            <Notes notes={warnings} look="banner" />
          </div>
        )}
        {(progress ?? message) && (
          <div class="over-picture">
            {progress ? <Progress progress={progress} /> : message && <Note note={message} />}
          </div>
        )}
      </Tabs>
      <PictureFoot picture={picture} />
    </section>
  );
}
