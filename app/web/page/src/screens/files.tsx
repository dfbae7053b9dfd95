import { useEffect, useState } from "preact/hooks";

import { useLab } from "../components/lab_context.ts";
import type { FileList } from "../protocol.ts";

/** The workspace's files as they are when the component appears. It is null until they have arrived. */
export function useFileList(): FileList | null {
  const lab = useLab();
  const [list, setList] = useState<FileList | null>(null);
  useEffect(() => void lab.call("api/files", {}).then(setList, lab.report), [lab]);
  return list;
}

export function FileButtons({ files, onChoose }: { files: string[]; onChoose: (file: string) => void }) {
  if (files.length === 0) return <p class="muted">Your workspace has no files yet.</p>;
  return (
    <div class="files scrolls">
      {files.map((file) => (
        <button key={file} type="button" class="row" onClick={() => onChoose(file)}>
          <span class="clipped">{file}</span>
        </button>
      ))}
    </div>
  );
}
