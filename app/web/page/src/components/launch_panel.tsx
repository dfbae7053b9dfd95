import { ActionButtons } from "./actions.tsx";
import { useLab, usePart, useStore } from "./lab_context.ts";
import { Slider } from "./slider.tsx";

export function LaunchPanel() {
  const lab = useLab();
  const launch = usePart("launch");
  const isBusy = useStore(lab, () => lab.parts.status?.busy ?? false);
  if (!launch || (!launch.summary && launch.sliders.length === 0)) return null;
  return (
    <section class="panel launch-panel" aria-label="Launch">
      <div class="toolbar">
        <h2>Launch</h2>
        <ActionButtons actions={launch.actions} look="raised" />
        <p class="summary muted clipped" title={launch.summary}>
          {launch.summary}
        </p>
      </div>
      <div class="sliders">
        {launch.sliders.map((slider) => (
          <Slider
            key={slider.name}
            slider={slider}
            isBusy={isBusy}
            onChange={(value) => lab.send({ type: "setSlider", name: slider.name, value })}
          />
        ))}
      </div>
    </section>
  );
}
