// Reports the page's dialogs, and keeps the browser's own from opening when nobody is there to answer them.
import { apply, bridge, listen, send, tell } from "./bridge.js";
import { beginInput, inputs, setInputs, watch } from "./causes.js";
import { hear, wrap } from "./wrapping.js";

/** Whether the last input here was a person's, who can answer the browser's own dialogs. */
let personsTurn = false;

export function reportDialogs() {
  for (const name of ["alert", "confirm", "prompt"]) {
    wrap(window, name, (native, self, args) => {
      tell("dialog");
      const answer = apply(native, self, args);
      setInputs([...(inputs ?? []), beginInput()]);
      return answer;
    });
  }
  listen(bridge, "start", () => (personsTurn = false));
  hear(window, "pointerdown keydown", (event) => event.isTrusted && (personsTurn = !watch || watch.load));
  wrap(window, "print", (native, self, args) => {
    send("native", personsTurn ? "printing" : "print");
    if (!personsTurn) return;
    apply(native, self, args);
    send("native", "printed");
  });
  for (const name of ["showOpenFilePicker", "showSaveFilePicker", "showDirectoryPicker"]) {
    wrap(window, name, async (native, self, args) => {
      if (personsTurn) return apply(native, self, args);
      send("native", name);
      throw new DOMException("The user aborted a request.", "AbortError");
    });
  }
}
