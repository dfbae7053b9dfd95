import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { wordsFor } from "../client/transport.ts";
import { IconButton } from "../components/icon.tsx";
import { useLab } from "../components/lab_context.ts";
import type { Command } from "../protocol.ts";

export interface Closable {
  onClose: () => void;
}

interface DialogProps extends Closable {
  title: string;
  problem?: string;
  /** With this, it ends with a button of this name, and Cancel. */
  submit?: string;
  onSubmit?: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, problem, submit, onSubmit, onClose, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing it gives the focus back to where it was.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} aria-label={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit?.();
        }}
      >
        <div class="toolbar">
          <h2 class="grows">{title}</h2>
          <IconButton icon="cross" label="Close" onClick={onClose} />
        </div>
        {children}
        <div role="alert">{problem && <p class="error">{problem}</p>}</div>
        {submit && (
          <div class="buttons">
            <button type="button" class="raised" onClick={onClose}>
              Cancel
            </button>
            <button type="submit" class="primary">
              {submit}
            </button>
          </div>
        )}
      </form>
    </dialog>
  );
}

/** Carries out a dialog's command. The dialog closes if it succeeds, and otherwise stays to say why. */
export function useAttempt(onClose: () => void) {
  const lab = useLab();
  const [problem, setProblem] = useState("");
  const attempt = (command: Command, prepare: () => Promise<unknown> = lab.beforeCommand) => {
    prepare()
      .then(() => lab.call("api/command", { command, generation: lab.parts.status?.generation }))
      .then(onClose, (error: unknown) => setProblem(wordsFor(error)));
  };
  return { problem, setProblem, attempt };
}
