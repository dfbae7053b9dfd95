// A server on another port is another origin, and cannot read this one's storage. Drafts therefore travel to it
// in the address's fragment, which the browser sends to no server.
import { attempt, isKeptDraft, type KeptDraft } from "./draft_store.ts";

const prefix = "#drafts=";

export function addressCarrying(address: URL, drafts: KeptDraft[]): URL {
  const carrying = new URL(address);
  const isStorageShared = address.origin === location.origin && address.pathname === location.pathname;
  if (drafts.length > 0 && !isStorageShared)
    carrying.hash = prefix + encodeURIComponent(JSON.stringify(drafts));
  return carrying;
}

/** Returns the drafts in this page's address, and takes them out of it. */
export function takeCarriedDrafts(): KeptDraft[] {
  if (!location.hash.startsWith(prefix)) return [];
  const drafts = attempt((): unknown => JSON.parse(decodeURIComponent(location.hash.slice(prefix.length))));
  history.replaceState(null, "", location.pathname + location.search);
  return Array.isArray(drafts) ? drafts.filter(isKeptDraft) : [];
}
