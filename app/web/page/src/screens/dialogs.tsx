import type { ComponentType } from "preact";
import { useState } from "preact/hooks";

import { useLab } from "../components/lab_context.ts";
import { type Closable, Dialog, useAttempt } from "./dialog.tsx";
import { FileButtons, useFileList } from "./files.tsx";
import { KeysDialog } from "./keys.tsx";
import type { DialogName } from "./page_context.ts";

function NameField({ name, onChange }: { name: string; onChange: (name: string) => void }) {
  return (
    <label class="field">
      The file's name
      <input
        type="text"
        required
        autofocus
        spellcheck={false}
        autocapitalize="none"
        value={name}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}

/** Unlike `File.text`, a FileReader follows a byte order mark in every browser, and so reads UTF-16 too. */
function textOf(local: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error ?? new Error());
    reader.readAsText(local);
  });
}

function OpenDialog({ onClose }: Closable) {
  const lab = useLab();
  const list = useFileList();
  const { problem, setProblem, attempt } = useAttempt(onClose);
  const upload = (file: string, content: string) => {
    if (list?.files.includes(file)) {
      setProblem(`Your workspace already has a file named ${file}. Rename yours, and choose it again.`);
    } else if (content.includes("\ufffd")) {
      setProblem(`${file} has characters that cannot be read. Save it as UTF-8 text, and choose it again.`);
    } else {
      const text = content.replaceAll("\r\n", "\n");
      attempt({ type: "openFile", file }, () =>
        lab.call("api/edit", { file, text, base: "", tab: `${lab.tab} upload`, serial: Date.now() }),
      );
    }
  };
  const onChoose = (input: HTMLInputElement) => {
    const local = input.files?.[0];
    if (!local) return;
    textOf(local)
      .then(
        (content) => upload(local.name, content),
        () => setProblem(`${local.name} could not be read.`),
      )
      // Otherwise the browser would say nothing when the same file is chosen again.
      .finally(() => (input.value = ""));
  };
  return (
    <Dialog title="Open a file" problem={problem} onClose={onClose}>
      {list && <FileButtons files={list.files} onChoose={(file) => attempt({ type: "openFile", file })} />}
      <label class="field">
        Or copy one from this computer into your workspace
        <input type="file" onChange={(event) => onChoose(event.currentTarget)} />
      </label>
    </Dialog>
  );
}

function chooser(title: string, type: "addSource" | "compareWithFile") {
  return function ChooseDialog({ onClose }: Closable) {
    const list = useFileList();
    const { problem, attempt } = useAttempt(onClose);
    return (
      <Dialog title={title} problem={problem} onClose={onClose}>
        {list && <FileButtons files={list.files} onChoose={(file) => attempt({ type, file })} />}
      </Dialog>
    );
  };
}

function NewDialog({ onClose }: Closable) {
  const templates = useFileList()?.templates ?? [];
  const { problem, attempt } = useAttempt(onClose);
  const [chosen, setChosen] = useState<string | null>(null);
  const [typed, setTyped] = useState<string | null>(null);
  const template = chosen ?? templates[0]?.file ?? "";
  const file = typed ?? template;
  const create = () => attempt({ type: "newFile", template, file: file.trim() });
  return (
    <Dialog title="New file" problem={problem} submit="Create" onSubmit={create} onClose={onClose}>
      <NameField name={file} onChange={setTyped} />
      <fieldset>
        <legend>Start from</legend>
        {templates.map((one) => (
          <label key={one.file} class="row">
            <input
              type="radio"
              name="template"
              checked={one.file === template}
              onChange={() => setChosen(one.file)}
            />
            <span>
              <strong>{one.title}</strong> <span class="muted">{one.description}</span>
            </span>
          </label>
        ))}
      </fieldset>
    </Dialog>
  );
}

function SaveAsDialog({ onClose }: Closable) {
  const { problem, attempt } = useAttempt(onClose);
  const [file, setFile] = useState(useLab().parts.document?.file ?? "");
  const save = () => attempt({ type: "saveAs", file: file.trim() });
  return (
    <Dialog title="Save under another name" problem={problem} submit="Save" onSubmit={save} onClose={onClose}>
      <NameField name={file} onChange={setFile} />
    </Dialog>
  );
}

function RestartDialog({ onClose }: Closable) {
  const { problem, attempt } = useAttempt(onClose);
  const restart = () => attempt({ type: "restartLesson" });
  return (
    <Dialog
      title="Start this lesson again?"
      problem={problem}
      submit="Start again"
      onSubmit={restart}
      onClose={onClose}
    >
      <p>
        The starter comes back, and your version is kept in your workspace's folder <code>old</code>.
      </p>
    </Dialog>
  );
}

export const dialogs: Record<DialogName, ComponentType<Closable>> = {
  open: OpenDialog,
  new: NewDialog,
  saveAs: SaveAsDialog,
  addSource: chooser("Add a source file to this program", "addSource"),
  compare: chooser("Compare with another file", "compareWithFile"),
  restart: RestartDialog,
  keys: KeysDialog,
};
