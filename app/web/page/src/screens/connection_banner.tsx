import { useState } from "preact/hooks";

import { addressCarrying } from "../client/carried_drafts.ts";
import { useLab, useStore } from "../components/lab_context.ts";
import { download } from "./download.ts";
import { usePage } from "./page_context.ts";

const words = {
  lost: "Disconnected. This page is trying to reach the lab again.",
  refused: "Disconnected. The lab no longer accepts this page's address, as happens when it is restarted.",
};

/** Says that the lab is out of reach, and leads to a restarted one with no edit left behind. */
export function ConnectionBanner({ onLeave }: { onLeave: (address: URL) => void }) {
  const lab = useLab();
  const { drafts } = usePage();
  const connection = useStore(lab, () => lab.connection);
  const waiting = useStore(drafts, () => drafts.undelivered().length);
  const [address, setAddress] = useState("");
  if (connection === "connecting" || connection === "connected") return null;
  const reconnect = (event: Event) => {
    event.preventDefault();
    onLeave(addressCarrying(new URL(address), [...drafts.undelivered(), ...drafts.leftovers()]));
  };
  const saveCopies = () => drafts.undelivered().forEach(({ file, text }) => download(file, text));
  return (
    <div class="disconnected">
      <p role="alert">
        <strong>{words[connection]}</strong> You can go on typing: this browser keeps your edits until the lab
        has them.
      </p>
      <form class="toolbar" onSubmit={reconnect}>
        <label for="new-address">If you have restarted the lab, paste its new address</label>
        <input
          id="new-address"
          class="grows"
          type="url"
          pattern="https?://.*"
          required
          value={address}
          onInput={(event) => setAddress(event.currentTarget.value)}
        />
        <button type="submit" class="primary">
          Reconnect
        </button>
        {waiting > 0 && (
          <button type="button" class="outlined" onClick={saveCopies}>
            Download my edits
          </button>
        )}
      </form>
    </div>
  );
}
