import type { Failure } from "../protocol.ts";
import { Refusal, type Transport } from "./transport.ts";

/** A poll waits for 20 seconds at most, so a longer silence means that the connection has died. */
const timeoutMs = 30_000;

/** Half of a surrogate pair has no UTF-8, and the server would refuse the whole request. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

/** There is no token if a proxy adds it. */
export function httpTransport(token: string | null): Transport {
  return async (path, request) => {
    const response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { "X-Stridelab-Token": token }) },
      body: JSON.stringify(request, wellFormed),
      signal: AbortSignal.timeout(timeoutMs),
    });
    // A proxy's page of error is not JSON, and so it counts as no answer.
    const body: unknown = await response.json();
    if (!response.ok) throw new Refusal(response.status, (body as Failure).error);
    return body as never;
  };
}
