// Runs in the page's own world during one action. CDP can only cancel the pickers of the File System Access API, so
// these stand in for them: one opens an ordinary chooser, and what the page writes to a file becomes a download.

/** Returns the function that puts the page's own picker back. @param {"showOpenFilePicker" | "showSaveFilePicker"} name */
export function answerFilePicker(name) {
  /** @param {Blob} start @param {(whole: Blob) => void} save */
  function writableFrom(start, save) {
    let [data, at] = [start, 0];
    const resized = (/** @type {number} */ size) =>
      new Blob([data.slice(0, size), new Uint8Array(Math.max(size - data.size, 0))]);
    const stream = new WritableStream({
      write(chunk) {
        const isCommand = !(chunk instanceof Blob) && typeof chunk.type === "string";
        const command = isCommand ? chunk : { type: "write", data: chunk };
        at = command.position ?? at;
        if (command.type === "truncate") [data, at] = [resized(command.size), Math.min(at, command.size)];
        if (command.type !== "write") return;
        const piece = new Blob([command.data]);
        data = new Blob([resized(at), piece, data.slice((at += piece.size))]);
      },
      close: () => save(data),
    });
    /** @param {unknown} chunk */
    function write(chunk) {
      const writer = stream.getWriter();
      const written = writer.write(chunk);
      writer.releaseLock();
      return written;
    }
    return Object.assign(stream, {
      write,
      seek: (/** @type {number} */ position) => write({ type: "seek", position }),
      truncate: (/** @type {number} */ size) => write({ type: "truncate", size }),
    });
  }

  class ChosenFile {
    #file;
    kind = "file";
    name;
    /** @param {File} file */
    constructor(file) {
      this.#file = file;
      this.name = file.name;
    }
    async getFile() {
      return this.#file;
    }
    async createWritable({ keepExistingData = false } = {}) {
      return writableFrom(keepExistingData ? this.#file : new Blob(), (whole) => {
        // With any other type, the browser may change the name's extension.
        const href = URL.createObjectURL(new Blob([whole], { type: "application/octet-stream" }));
        Object.assign(document.createElement("a"), { href, download: this.name }).click();
        setTimeout(URL.revokeObjectURL, 60_000, href);
        this.#file = new File([whole], this.name, { type: this.#file.type });
      });
    }
    /** @param {unknown} other */
    async isSameEntry(other) {
      return other === this;
    }
    async queryPermission() {
      return "granted";
    }
    async requestPermission() {
      return "granted";
    }
  }

  /** @typedef {{multiple?: boolean, suggestedName?: string, types?: {accept?: object}[]}} PickerOptions */
  const standIns = {
    /** @param {PickerOptions} options */
    showOpenFilePicker: ({ multiple = false } = {}) =>
      new Promise((resolve, reject) => {
        const input = Object.assign(document.createElement("input"), { type: "file", multiple });
        input.onchange = () => resolve([...(input.files ?? [])].map((file) => new ChosenFile(file)));
        input.oncancel = () => reject(new DOMException("The user aborted a request.", "AbortError"));
        input.click();
      }),
    /** @param {PickerOptions} options */
    async showSaveFilePicker({ suggestedName, types } = {}) {
      const [extension = ""] = Object.values(types?.[0]?.accept ?? {}).flat();
      const stem = suggestedName || "download";
      return new ChosenFile(new File([], stem.includes(".") ? stem : stem + extension));
    },
  };

  const native = Reflect.get(window, name);
  if (!native) return () => {}; // A page that is not served securely has no pickers.
  Object.setPrototypeOf(ChosenFile.prototype, FileSystemFileHandle.prototype);
  Reflect.set(window, name, standIns[name]);
  return () => void (Reflect.get(window, name) === standIns[name] && Reflect.set(window, name, native));
}
