// Numbers each input as it lands, so that the requests and navigations behind it can be traced to it.
import { now } from "./bridge.js";
import { beginInput, beginPress, byDefault, inputs, inputsNow, latestInput, leaveField, setInputs } from "./causes.js";
import { traceRequest } from "./requests.js";
import { hear } from "./wrapping.js";

/** @typedef {import("./causes.js").Inputs} Inputs */

export function followInputs() {
  /** @type {WeakMap<EventTarget, Inputs>} */
  const edits = new WeakMap();
  hear(window, "pointerdown keydown", (event) => event.isTrusted && setInputs([beginPress()]));
  hear(window, "mousedown pointerup mouseup click dblclick keypress keyup beforeinput input drop", (event) => {
    // A script's `execCommand` fires trusted events too, within the task that it already runs in.
    if (event.isTrusted && !(inputs?.length && event.type.endsWith("input"))) setInputs([latestInput || beginInput()]);
    if (event.type === "input") edits.set(event.composedPath()[0], inputs);
  });
  hear(window, "change blur focusout", (event) => {
    const [field] = event.composedPath();
    if (edits.get(field) && !field.matches?.(":focus")) leaveField(event, edits.get(field) ?? null);
    if (event.type === "focusout") edits.delete(field);
  });
  hear(window, "message", (event) => event.target === window && setInputs(null));
  /** A form is read at once, and its navigation begins in a later task. @type {{inputs: Inputs, at: number} | null} */
  let submitted = null;
  const justSubmitted = () => (submitted && now() - submitted.at < 1000 ? submitted : null);
  hear(window, "formdata", () => {
    // The browser reads the form once more in that later task.
    if (inputsNow()?.length || !justSubmitted()?.inputs?.length) submitted = { inputs: inputsNow(), at: now() };
  });
  hear(navigation, "navigate", ({ destination, formData }) => {
    const byForm = formData || inputs === byDefault ? justSubmitted() : null;
    if (!destination.sameDocument) traceRequest(destination.url, formData, byForm ? byForm.inputs : inputsNow());
  });
}
