// The dashboard's one event stream. It reconnects by itself, and resumes the transcript where it stopped.
import { ApiError, request } from "./api.js";

const RETRY_MS = 1000;
// The hub sends something every five seconds.
const SILENCE_MS = 15_000;

/** @typedef {"connected" | "lost" | "signed-out"} Link */
/** @typedef {{session: string, frames: string}} Interest */

export class Feed {
  /** @type {Interest | null} */
  #interest = null;
  #cursor = "";
  #current = new AbortController();

  /** @param {(name: string, data: any) => void} onEvent @param {(link: Link) => void} onLink */
  constructor(onEvent, onLink) {
    this.onEvent = onEvent;
    this.onLink = onLink;
  }

  /** @param {Interest} interest */
  follow(interest) {
    if (JSON.stringify(interest) === JSON.stringify(this.#interest)) return;
    if (interest.session !== this.#interest?.session) this.#cursor = "";
    this.#interest = interest;
    this.reconnect();
  }

  async reconnect() {
    this.#current.abort();
    const { signal } = (this.#current = new AbortController());
    while (!signal.aborted) {
      const failure = await this.#read(signal).catch((error) => error);
      if (signal.aborted) return;
      if (failure instanceof ApiError && [401, 403].includes(failure.status)) return this.onLink("signed-out");
      this.onLink("lost");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  /** EventSource cannot send a token. @param {AbortSignal} replaced */
  async #read(replaced) {
    const silence = new AbortController();
    const watch = () => setTimeout(() => silence.abort(), SILENCE_MS);
    let timer = watch();
    try {
      const query = new URLSearchParams({ ...this.#interest, after: this.#cursor });
      const { body } = await request(`/api/events?${query}`, { signal: AbortSignal.any([replaced, silence.signal]) });
      const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
      this.onLink("connected");
      for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
        clearTimeout(timer);
        timer = watch();
        const blocks = (rest + chunk.value).split("\n\n");
        rest = blocks.pop() ?? "";
        for (const block of blocks) if (!replaced.aborted) this.#dispatch(block);
      }
    } finally {
      clearTimeout(timer);
      silence.abort();
    }
  }

  /** @param {string} block */
  #dispatch(block) {
    const [, name, id, data] = /^event: (\w+)\n(?:id: (\d+)\n)?data: (.*)$/.exec(block) ?? [];
    this.#cursor = id ?? this.#cursor;
    if (name) this.onEvent(name, JSON.parse(data));
  }
}
