import type { LabClient } from "../client/lab_client.ts";
import type { ExportRequest } from "../protocol.ts";

/** Has the browser save a file on the user's own computer. Only the last part of `path` is used. */
export function download(path: string, content: BlobPart): void {
  const link = document.createElement("a");
  link.download = path.slice(path.lastIndexOf("/") + 1);
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function downloadExport(lab: LabClient, request: ExportRequest): void {
  lab.call("api/export", request).then(({ name, base64 }) => {
    download(
      name,
      Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)),
    );
  }, lab.report);
}
