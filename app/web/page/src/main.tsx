// The web page of `stridelab serve`. It holds layout and input only: protocol.ts says what the server decides.
import { render } from "preact";

import { takeCarriedDrafts } from "./client/carried_drafts.ts";
import { DraftStore } from "./client/draft_store.ts";
import { Drafts } from "./client/drafts.ts";
import { httpTransport } from "./client/http_transport.ts";
import { LabClient } from "./client/lab_client.ts";
import { LabContext } from "./components/lab_context.ts";
import { CodeEditor } from "./editor/code_editor.ts";
import { App } from "./screens/app.tsx";
import { followBackButton } from "./screens/back_button.ts";
import { onPageKey } from "./screens/keys.tsx";

const lab = new LabClient(httpTransport(new URLSearchParams(location.search).get("token")));
const drafts = new Drafts(lab, new DraftStore(), takeCarriedDrafts());
const editor = new CodeEditor(lab, drafts);

// A browser opens only six connections to one server, so a tab that is out of sight gives up its own.
lab.mayRest = () => document.hidden && drafts.isEmpty();
document.addEventListener("visibilitychange", () => void lab.refresh());
document.addEventListener("keydown", (event) => onPageKey(event, lab, () => editor.view.focus()));
followBackButton(lab);

function warnOfUndeliveredEdits(event: Event): void {
  if (drafts.undelivered().length > 0) event.preventDefault();
}
addEventListener("beforeunload", warnOfUndeliveredEdits);

/** Goes to a restarted lab. The edits come along, so there is nothing to warn of. */
function leaveFor(address: URL): void {
  removeEventListener("beforeunload", warnOfUndeliveredEdits);
  location.assign(address);
}

document.body.className = "stridelab";
render(
  <LabContext.Provider value={lab}>
    <App drafts={drafts} editor={editor} onLeave={leaveFor} />
  </LabContext.Provider>,
  document.body,
);
lab.start();
