import { DrawingCanvas } from "./drawing_canvas.tsx";
import { useDrawing } from "./lab_context.ts";

export function MemoryPanel() {
  return (
    <section class={useDrawing("memory") ? "panel memory-panel" : "panel memory-panel vacant"}>
      <DrawingCanvas name="memory" label="Memory" />
    </section>
  );
}
