import { LabClient } from "../client/lab_client.ts";
import type { Calls, Snapshot, Update } from "../protocol.ts";
import type { Kernel } from "./kernel.ts";

const pollIntervalMs = 40;

function isChanging({ status, picture }: Partial<Snapshot>): boolean {
  return Boolean(status?.busy) || Boolean(picture?.timeline?.playing);
}

/** The next lesson has a notebook of its own, and the printed output has a panel of its own. */
function fitToCell({ parts: { steps, details } }: Update): void {
  for (const note of steps?.after ?? []) note.actions = note.actions.filter(({ id }) => id !== "Next lesson");
  if (details) details.tabs = details.tabs.filter(({ id }) => id !== "output");
}

/**
 * Returns a client that suits a kernel, which cannot hold a poll open. It polls after each command, and then
 * for as long as the lab is at work. A cell that nobody touches therefore costs the kernel nothing.
 */
export function kernelClient(kernel: Kernel): LabClient {
  const lab: LabClient = new LabClient(
    async <Path extends keyof Calls>(path: Path, request: Calls[Path]["request"]) => {
      if ("wait" in request && request.wait)
        await new Promise((resume) => setTimeout(resume, pollIntervalMs));
      const { reply } = await kernel.call(path, request);
      if (path === "api/poll") fitToCell(reply as Update);
      if (path === "api/command") void lab.refresh();
      return reply as Calls[Path]["reply"];
    },
  );
  lab.mayRest = () => !isChanging(lab.parts);
  return lab;
}
