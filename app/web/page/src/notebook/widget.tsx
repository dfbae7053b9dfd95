// A cell's output in a notebook, as an anywidget module. It is made of the page's own components.
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";

import type { LabClient } from "../client/lab_client.ts";
import { LabContext, useStore } from "../components/lab_context.ts";
import { CellOutput } from "./cell_output.tsx";
import { addFonts } from "./fonts.ts";
import { Kernel, type Model } from "./kernel.ts";
import { kernelClient } from "./kernel_client.ts";

/** How JupyterLab, Colab and Visual Studio Code mark their dark themes. */
const darkPage = 'body[data-jp-theme-light="false"], html[theme="dark"], body.vscode-dark';

function useDarkTheme(): boolean {
  const read = () => document.querySelector(darkPage) !== null;
  const [isDark, setDark] = useState(read);
  useEffect(() => {
    const observer = new MutationObserver(() => setDark(read()));
    for (const element of [document.documentElement, document.body])
      observer.observe(element, { attributes: true });
    return () => observer.disconnect();
  }, []);
  return isDark;
}

interface WidgetProps {
  model: Model;
  kernel: Kernel;
  lab: LabClient;
  /** Lies outside the shadow root. While it has a rule, the cell's still output is hidden. */
  pageStyle: HTMLStyleElement;
}

function Widget({ model, kernel, lab, pageStyle }: WidgetProps) {
  const isDark = useDarkTheme();
  const whyEnded = useStore(kernel, () => kernel.whyEnded);
  const isLate = useStore(kernel, () => kernel.isLate);
  const isLive = useStore(lab, () => lab.parts.status !== undefined) && !whyEnded;
  useEffect(() => lab.setDark(isDark), [isDark]);
  useEffect(() => {
    pageStyle.textContent = isLive ? `.${CSS.escape(model.get("still"))} { display: none }` : "";
    if (whyEnded) lab.stop();
  }, [isLive, whyEnded]);
  const late = "The kernel has not answered. If it is not busy with another cell, run this cell again.";
  return (
    <div class={isLive ? "stridelab live" : "stridelab"} data-theme={isDark ? "dark" : "light"}>
      <style>{model.get("styles")}</style>
      <p class="not-live" role="status">
        {whyEnded || (isLate && late)}
      </p>
      <LabContext.Provider value={lab}>
        {isLive && <CellOutput figure={model.get("figure")} />}
      </LabContext.Provider>
    </div>
  );
}

function renderWidget({ model, el }: { model: Model; el: HTMLElement }): () => void {
  const host = document.createElement("div");
  const pageStyle = document.createElement("style");
  el.append(pageStyle, host);
  // Otherwise a key that is pressed in a picture would also move to another cell, or change this one.
  host.dataset.lmSuppressShortcuts = "true";
  host.addEventListener("keydown", (event) => event.stopPropagation());
  const root = host.attachShadow({ mode: "open" });
  const kernel = new Kernel(model);
  const lab = kernelClient(kernel);
  render(<Widget model={model} kernel={kernel} lab={lab} pageStyle={pageStyle} />, root);
  const started = addFonts(kernel).then(() => lab.start());
  return () => {
    void started.then(() => lab.stop());
    render(null, root);
  };
}

export default { render: renderWidget };
