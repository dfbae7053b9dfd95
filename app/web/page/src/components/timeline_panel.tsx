import { ActionMenu } from "./actions.tsx";
import { DrawingCanvas } from "./drawing_canvas.tsx";
import { NumberField } from "./fields.tsx";
import { IconButton } from "./icon.tsx";
import { useLab, usePart } from "./lab_context.ts";

export function TimelinePanel() {
  const { send } = useLab();
  const timeline = usePart("picture")?.timeline;
  if (!timeline) return null;
  const { playing, launch } = timeline;
  const goTo = (number: number) => send({ type: "goToLaunch", number: Math.max(number, 1) });
  return (
    <section class="panel timeline-panel" aria-label="Timeline">
      {launch && (
        <div class="toolbar">
          <span>Launch</span>
          <NumberField label="Launch number" value={launch.number} onCommit={goTo} />
          <span>of {launch.of}</span>
          <IconButton icon="back" label="Previous launch" onClick={() => goTo(launch.number - 1)} />
          <IconButton icon="forward" label="Next launch" onClick={() => goTo(launch.number + 1)} />
          <span class="grows" />
          <ActionMenu menu={timeline.speeds} look="flat" />
        </div>
      )}
      <div class="timeline">
        <IconButton
          icon="back"
          label="Step back"
          onClick={() => send({ type: "stepTime", forwards: false })}
        />
        <IconButton
          icon={playing ? "pause" : "play"}
          label={playing ? "Pause" : "Play"}
          look="primary"
          onClick={() => send({ type: "play", on: !playing })}
        />
        <IconButton
          icon="forward"
          label="Step forward"
          onClick={() => send({ type: "stepTime", forwards: true })}
        />
        <DrawingCanvas name="timeline" label="Timeline" />
      </div>
    </section>
  );
}
