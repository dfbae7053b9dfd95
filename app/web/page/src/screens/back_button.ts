import type { LabClient } from "../client/lab_client.ts";

/**
 * Makes the browser's Back button lead to the page that a link came from, or else to the home page. The server
 * knows where the student is, so the history needs only one extra entry, which is there to be left.
 */
export function followBackButton(lab: LabClient): void {
  let place = "";
  lab.subscribe(() => {
    const { status, chapter } = lab.parts;
    const now = `${status?.generation ?? ""} ${chapter?.id ?? ""}`;
    if (now !== place && status && status.screen !== "home" && history.state !== "away")
      history.pushState("away", "");
    place = now;
  });
  addEventListener("popstate", () => {
    if (history.state !== "away") lab.send(lab.parts.chapter?.back?.command ?? { type: "close" });
  });
}
