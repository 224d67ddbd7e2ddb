// Runs in the bare world. The browser makes a frame's part of a world when a script first reaches into that frame.
export function reachFrames() {
  /** @param {Window} from */
  function reach(from) {
    try {
      void from.document;
    } catch {
      // It is of another origin, but a frame inside it may not be.
    }
    for (let at = 0; at < from.length; at++) reach(from[at]);
  }
  reach(window);
}
