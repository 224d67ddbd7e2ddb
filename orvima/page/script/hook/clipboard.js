// Reports what is copied with no `copy` event, and what a handler of that event gives.
import { apply, send, tell, then } from "./bridge.js";
import { followPromise } from "./requests.js";
import { wrap } from "./wrapping.js";

/** @param {ClipboardItem} [item] */
async function textOfItem(item) {
  const type = ["text/plain", "text/html"].find((each) => item?.types.includes(each));
  return item && type ? (await item.getType(type)).text() : "";
}

export function reportCopies() {
  for (const name of window.Clipboard ? ["writeText", "write"] : []) {
    wrap(Clipboard.prototype, name, (native, self, args) => {
      const text = () => (name === "write" ? textOfItem([...args[0]][0]).catch(() => "") : String(args[0]));
      const written = apply(then, apply(native, self, args), [async () => void send("copied", await text())]);
      return followPromise(written, "stream");
    });
  }
  for (const [owner, name] of /** @type {const} */ ([
    [DataTransfer, "setData"],
    [DataTransferItemList, "add"],
  ])) {
    wrap(owner.prototype, name, (native, self, args) => {
      const result = apply(native, self, args);
      tell("dataGiven");
      return result;
    });
  }
}
