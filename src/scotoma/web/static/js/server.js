// Ask the server. While it says that it is still working, ask again.
import { search } from "./address.js";

const STOPPED = "The dashboard's server does not answer. Start it again with `scotoma view`.";
const LOCKED = "The dashboard has a new token. Open the address that `scotoma view` printed.";
const BROKEN = "The server failed. The terminal that runs `scotoma view` shows why.";

export async function request(path, query = {}, { signal, onProgress, method, body } = {}) {
  const sent = body && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  for (;;) {
    const answer = await fetch(`/api/${path}${search(query)}`, { signal, method, ...sent }).catch((error) => {
      throw signal?.aborted ? error : new Error(STOPPED);
    });
    if (answer.status === 200) return answer;
    const said = await answer.json().catch(() => ({}));
    signal?.throwIfAborted();
    if (answer.status !== 202) throw new Error(said.error ?? (answer.status === 403 ? LOCKED : BROKEN));
    onProgress?.(said);
    await new Promise((resume) => setTimeout(resume, 150));
  }
}

export const ask = async (...given) => (await request(...given)).json();

/** Gives a new signal each time, and cancels the work under the one before. */
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
