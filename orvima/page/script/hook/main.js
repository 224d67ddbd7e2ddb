// The hook runs in the page's own world. It tracks which work an action started, and is trusted for timing alone.
import { Pointing, apply, bridge, dispatchEvent, listen } from "./bridge.js";
import { answerWatcher, report } from "./causes.js";
import { reportCopies } from "./clipboard.js";
import { reportDialogs } from "./dialogs.js";
import { followInputs } from "./inputs.js";
import { followMessages, mayGetMessage } from "./messages.js";
import { followRequests } from "./requests.js";
import { followTimers, untilNextTimer } from "./timers.js";
import { undo, wrap } from "./wrapping.js";

followTimers();
followRequests();
followMessages();
followInputs();
reportCopies();
reportDialogs();
answerWatcher();

// Only a hint: the driver checks it through CDP.
wrap(window, "close", (native, self, args) => (report({ closing: true }), apply(native, self, args)));

wrap(Element.prototype, "attachShadow", (native, self, args) => {
  const root = apply(native, self, args);
  if (root.mode === "closed") apply(dispatchEvent, bridge, [new Pointing("host", { relatedTarget: self })]);
  return root;
});

listen(bridge, "idle", () => (bridge.title = String(mayGetMessage ? 0 : untilNextTimer())));
listen(bridge, "remove", () => undo.forEach((restore) => restore()));
apply(dispatchEvent, window, [new Pointing("orvima-hook", { relatedTarget: bridge })]);
