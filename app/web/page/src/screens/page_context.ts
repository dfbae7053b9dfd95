import { createContext } from "preact";
import { useContext } from "preact/hooks";

import type { Drafts } from "../client/drafts.ts";
import type { CodeEditor } from "../editor/code_editor.ts";

export type DialogName = "open" | "new" | "saveAs" | "addSource" | "compare" | "restart" | "keys";

/** What the screens share beyond the lab's client. */
export interface Page {
  drafts: Drafts;
  editor: CodeEditor;
  openDialog: (name: DialogName) => void;
}

export const PageContext = createContext<Page | null>(null);

export function usePage(): Page {
  const page = useContext(PageContext);
  if (!page) throw new Error("This component must be inside a PageContext.");
  return page;
}
