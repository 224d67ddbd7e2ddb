// Runs in the page's own world. It tracks which work an action started, and is trusted for
// timing alone. It leaves no global: it talks to the isolated world through one detached element, whose
// id says who caused the running task ("action", "aside" for its by-products, "other", or "" for not known).
(() => {
  const { apply, construct, getOwnPropertyDescriptor } = Reflect;
  const { dispatchEvent, addEventListener } = EventTarget.prototype;
  const { then } = Promise.prototype;
  const { stringify } = JSON;
  const [Signal, Pointing, Detailed] = [Event, FocusEvent, CustomEvent];
  const now = performance.now.bind(performance);
  const postTask = scheduler.postTask.bind(scheduler);
  const delayed = setTimeout.bind(window);
  const bridge = document.createElement("i");
  /** @param {string} type */
  const tell = (type) => apply(dispatchEvent, bridge, [new Signal(type)]);
  /** @param {EventTarget} target @param {string} type @param {(event: any) => void} listener */
  const listen = (target, type, listener) => apply(addEventListener, target, [type, listener]);

  /** @typedef {{load: boolean, jobs: Map<unknown, string>, others: string[], mine: string[], later: Map<unknown, number>}} Watch */
  /** The numbers of the inputs behind some work: none for the page's own, and null if not known.
   * @typedef {number[] | null} Inputs */
  /** @typedef {{watch: Watch | null, cause: string, depth: number, since: number, inputs: Inputs} | null} Origin */
  /** @type {Watch | null} */
  let watch = null;
  /** @type {Origin} */
  let running = null;
  let resetting = false;
  /** Requests from just before a watch, which the driver may see as later. @type {string[]} */
  const lately = [];

  const sawLoading = document.readyState === "loading";
  /** Behind a task that cannot be followed. Until its first input, a page does only its own work. @type {Inputs} */
  let byDefault = sawLoading && location.protocol.startsWith("http") ? [] : null;
  let inputs = byDefault;
  let [inputCount, latestInput] = [0, 0];
  /** While a field reports its edit on losing the focus, the edit is the cause. @type {[Event, Inputs] | null} */
  let leavingField = null;
  const inputsNow = () => (leavingField?.[0].eventPhase ? leavingField[1] : inputs);
  /** @param {object} news */
  const report = (news) => apply(dispatchEvent, bridge, [new Detailed("trace", { detail: stringify(news) })]);

  /** Say which inputs are behind the rest of this task. @param {Inputs} behind */
  function setInputs(behind) {
    // The first and the last say enough about a long run of keys.
    inputs = behind && behind.length > 20 ? [...behind.slice(0, 10), ...behind.slice(-10)] : behind;
    if (inputs !== byDefault) resetAfterTask();
  }

  function beginInput() {
    byDefault = null;
    report({ began: (latestInput = ++inputCount) });
    return latestInput;
  }

  /** @param {string} cause */
  function setCause(cause) {
    if (bridge.id !== cause) {
      tell("leave");
      bridge.id = cause;
    }
    if (cause) resetAfterTask();
  }

  function resetAfterTask() {
    if (resetting) return;
    resetting = true;
    postTask(
      () => {
        resetting = false;
        running = null;
        inputs = byDefault;
        setCause("");
      },
      { priority: "user-blocking" },
    );
  }

  /** @returns {Origin} */
  const outsideWatch = () => ({ watch: null, cause: "other", depth: 0, since: 0, inputs: inputsNow() });

  /** Who is behind the work being scheduled now. Work that was there before has no watch. @returns {Origin} */
  function capture() {
    if (!watch || bridge.id === "other") return outsideWatch();
    // Where the hook knows all of the page's own timers, other work during an action is the action's.
    const behind = inputsNow() ?? (sawLoading && latestInput ? [latestInput] : null);
    return { watch, cause: bridge.id, depth: running?.depth ?? 0, since: running?.since || now(), inputs: behind };
  }

  /** Like `capture`, but a request resets the timer depth: a loader may chain many short timers between requests. */
  function captureRequest() {
    const origin = capture();
    return origin?.watch?.load ? { ...origin, depth: Math.min(origin.depth, 1) } : origin;
  }

  /** @param {Origin} origin */
  function enter(origin) {
    setInputs(origin ? origin.inputs : byDefault);
    if (!watch) return;
    running = origin?.watch === watch ? origin : null;
    setCause(running ? running.cause : "other");
    resetAfterTask(); // Else the next task, such as a script that has loaded, would go on with this chain.
  }

  /** @param {Origin} origin @param {unknown} job */
  function finish(origin, job) {
    origin?.watch?.later.delete(job);
    if (origin?.watch?.jobs.delete(job)) tell("done");
  }

  /** Whether to wait for a timer: a first one if it is short, and a chain only until it counts as a clock.
   * @param {NonNullable<Origin>} origin @param {number} delay @param {boolean} repeats */
  function worthWaiting({ watch, depth, since }, delay, repeats) {
    if (watch?.load && delay > 50) return !repeats && !depth && delay <= 500;
    // A timer of a few milliseconds splits one job into tasks, and one that ticks during a request may be polling it.
    if (watch?.load)
      return depth < (repeats ? 2 : delay <= 10 ? 30 : 5) || [...watch.jobs.values()].includes("request");
    if (repeats && delay > 250) return false;
    return depth ? now() + delay - since <= 1200 || (depth < 4 && delay <= 50) : delay <= 1000;
  }

  /** @type {(() => void)[]} */
  const undo = [];
  /** The undo keeps any later patch by the page. @param {any} owner @param {string} name @param {unknown} ours */
  function replace(owner, name, ours) {
    const native = owner[name];
    owner[name] = ours;
    undo[undo.length] = () => owner[name] === ours && (owner[name] = native);
  }

  /** @param {any} owner @param {string} name @param {(native: any, self: any, args: any[]) => any} body */
  function wrap(owner, name, body) {
    if (getOwnPropertyDescriptor(owner, name)) replace(owner, name, new Proxy(owner[name], { apply: body }));
  }

  /** Timers that may be putting off an input's request, as a debounce or an "Undo" does. Whoever cancels one
   * may send that request in its place. @type {Map<string, number[]>} */
  const delaying = new Map();

  /** Whether each timer's callback made a request when it last ran. @type {WeakMap<object, boolean>} */
  const requested = new WeakMap();
  /** The timer's callback that is running. @type {{callback: object, wasIdle: boolean} | null} */
  let ticking = null;

  /** Counts the scripts and styles that have been added. A chain of timers that adds them is a loader, not a clock. */
  let partsLoaded = 0;
  listen(bridge, "part", () => partsLoaded++);

  /** @param {string} start @param {string[]} stops @param {string} kind @param {boolean} repeats */
  function followTimers(start, stops, kind, repeats) {
    wrap(window, start, (native, self, [callback, ...rest]) => {
      if (typeof callback !== "function") return apply(native, self, [callback, ...rest]);
      const delay = kind === "timer" ? Number(rest[0]) || 0 : 16;
      let origin = capture();
      // An interval starts a chain of its own.
      if (repeats && origin?.watch?.load) origin.depth = 1;
      let loaded = partsLoaded;
      const expect = () => {
        if (!origin?.watch) return;
        if (worthWaiting(origin, delay, repeats)) origin.watch.jobs.set(kind + id, kind);
        else if (origin.cause && !repeats && !origin.depth) origin.watch.later.set(kind + id, now() + delay);
      };
      /** @this {unknown} @param {unknown[]} args */
      function run(...args) {
        finish(origin, kind + id);
        delaying.delete(kind + id);
        origin &&= { ...origin, depth: origin.watch?.load && loaded !== partsLoaded ? 1 : origin.depth + 1 };
        loaded = partsLoaded;
        enter(origin);
        if (repeats) expect();
        ticking = { callback, wasIdle: requested.get(callback) === false };
        requested.set(callback, false);
        try {
          return apply(callback, this, args);
        } finally {
          ticking = null;
        }
      }
      const id = apply(native, self, [run, ...rest]);
      expect();
      if (origin?.inputs?.length && delay >= 100 && delay <= 15_000) delaying.set(kind + id, origin.inputs);
      return id;
    });
    for (const stop of stops) {
      wrap(window, stop, (native, self, args) => {
        if (watch) finish({ watch, cause: "", depth: 0, since: 0, inputs }, kind + args[0]);
        const earlier = delaying.get(kind + args[0]);
        if (earlier && inputs) setInputs([...new Set([...earlier, ...inputs])]);
        delaying.delete(kind + args[0]);
        return apply(native, self, args);
      });
    }
  }
  followTimers("setTimeout", ["clearTimeout"], "timer", false);
  followTimers("setInterval", ["clearInterval"], "timer", true);
  followTimers("requestAnimationFrame", ["cancelAnimationFrame"], "animation frame", false);
  followTimers("requestIdleCallback", ["cancelIdleCallback"], "idle callback", false);

  /** @param {Promise<unknown>} promise @param {string} kind */
  function followPromise(promise, kind) {
    const origin = captureRequest();
    origin?.watch?.jobs.set(promise, kind);
    const end = () => {
      finish(origin, promise);
      enter(origin);
    };
    return apply(then, promise, [
      (/** @type {unknown} */ value) => (end(), value),
      (/** @type {unknown} */ error) => {
        end();
        throw error;
      },
    ]);
  }

  /** @param {string} url @param {unknown} body @param {Inputs} behind */
  function traceRequest(url, body, behind = inputsNow()) {
    const start = typeof body === "string" ? body.slice(0, 300) : body == null ? "" : null;
    // A poller sends on every tick. A timer of the page's own that sends only now may be sending what an input queued.
    if (ticking?.wasIdle && !behind?.length) behind = null;
    if (ticking) requested.set(ticking.callback, true);
    report({ url, body: start, inputs: behind, awaited: Boolean(watch) && bridge.id !== "other" });
  }

  /** @param {unknown} url @param {unknown} body */
  function noteRequest(url, body) {
    const text = url instanceof Request ? url.url : String(url);
    traceRequest(text, url instanceof Request ? url : body);
    if (watch) watch[bridge.id === "other" ? "others" : "mine"].push(text);
    else if (lately.push(text) > 30) lately.shift();
  }
  wrap(window, "fetch", (native, self, args) => {
    noteRequest(args[0], args[1]?.body);
    return followPromise(apply(native, self, args), "request");
  });
  wrap(Navigator.prototype, "sendBeacon", (native, self, args) => {
    noteRequest(args[0], args[1]);
    return apply(native, self, args);
  });
  for (const name of ["json", "text", "blob", "arrayBuffer", "bytes", "formData"]) {
    wrap(Response.prototype, name, (native, self, args) => followPromise(apply(native, self, args), "request"));
    wrap(Blob.prototype, name, (native, self, args) => followPromise(apply(native, self, args), "stream"));
  }
  wrap(ReadableStreamDefaultReader.prototype, "read", (native, self, args) =>
    followPromise(apply(native, self, args), "stream"),
  );

  /** The origin of the next event of each request, socket, worker or port. @type {WeakMap<object, Origin>} */
  const origins = new WeakMap();
  /** @type {WeakMap<object, unknown>} */
  const related = new WeakMap();

  /** Listen from construction, so as to run before the page's own listeners.
   * @param {string} name @param {(made: any) => void} prepare */
  function onMade(name, prepare) {
    const global = /** @type {any} */ (window);
    const made = new Proxy(global[name], {
      construct(native, args, target) {
        const instance = construct(native, args, target);
        prepare(instance);
        return instance;
      },
    });
    replace(global[name].prototype, "constructor", made);
    replace(global, name, made);
  }

  onMade("XMLHttpRequest", (request) => {
    listen(request, "readystatechange", () => {
      if (origins.has(request)) enter(origins.get(request) ?? null);
    });
    listen(request, "loadend", () => finish(origins.get(request) ?? null, request));
  });
  wrap(XMLHttpRequest.prototype, "open", (native, self, args) => {
    finish(origins.get(self) ?? null, self);
    origins.delete(self);
    related.set(self, args[1]);
    return apply(native, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (native, self, args) => {
    const origin = captureRequest();
    origins.set(self, origin);
    noteRequest(related.get(self), args[0]);
    const result = apply(native, self, args);
    if (self.readyState !== 4) origin?.watch?.jobs.set(self, "request");
    return result;
  });

  /** Credits messages on `line` to the action if the action sent on it. @param {EventTarget} line */
  function followMessages(line) {
    related.set(line, true);
    if (inputsNow()?.length) origins.set(line, outsideWatch());
    listen(line, "message", () => {
      const origin = origins.get(line) ?? null;
      finish(origin, line);
      enter(!origin?.watch && watch?.load ? capture() : origin);
    });
  }
  for (const name of ["WebSocket", "Worker", "EventSource"]) onMade(name, followMessages);
  /** The hook cannot follow into a worker, so the driver is told who gave it work. */
  const handOff = () => inputsNow()?.length && report({ inputs: inputsNow() });
  for (const line of [window.ServiceWorker, BroadcastChannel]) {
    if (line) wrap(line.prototype, "postMessage", (native, self, args) => (handOff(), apply(native, self, args)));
  }
  for (const [owner, name] of /** @type {const} */ ([
    [WebSocket, "send"],
    [Worker, "postMessage"],
  ])) {
    wrap(owner.prototype, name, (native, self, args) => {
      if (self instanceof EventTarget && !related.has(self)) followMessages(self); // It is older than the hook.
      if (name === "send") traceRequest(self.url, args[0]);
      else handOff();
      const origin = capture();
      // A keep-alive does not take over the reply that the action is waiting for.
      if (origin?.watch || !watch || origins.get(self)?.watch !== watch) origins.set(self, origin);
      origin?.watch?.jobs.set(self, "reply to a message");
      if (origin?.watch) delayed(() => finish(origin, self), 1000); // Not every message gets a reply.
      return apply(native, self, args);
    });
  }
  // Opening a database can start a process of the browser's, which takes longer than a late effect is given.
  wrap(IDBFactory.prototype, "open", (native, self, args) => {
    const [request, origin] = [apply(native, self, args), capture()];
    origin?.watch?.jobs.set(request, "request");
    for (const type of ["success", "error", "blocked"])
      listen(request, type, () => (finish(origin, request), enter(origin)));
    return request;
  });
  // Frameworks schedule their rendering through a channel's two ports.
  onMade("MessageChannel", ({ port1, port2 }) => {
    related.set(port1, port2).set(port2, port1);
    for (const port of [port1, port2]) {
      listen(port, "message", () => {
        if (!origins.has(port)) return;
        enter(origins.get(port) ?? null);
        if (running) tell("done");
      });
    }
  });
  wrap(MessagePort.prototype, "postMessage", (native, self, args) => {
    const other = related.get(self);
    if (other) origins.set(other, capture());
    else handOff();
    return apply(native, self, args);
  });

  for (const name of ["alert", "confirm", "prompt"]) {
    wrap(window, name, (native, self, args) => {
      tell("dialog");
      const answer = apply(native, self, args);
      setInputs([...(inputs ?? []), beginInput()]);
      return answer;
    });
  }

  /** @param {EventTarget} target @param {string} types @param {(event: any) => void} listener */
  function hear(target, types, listener) {
    for (const type of types.split(" ")) {
      apply(addEventListener, target, [type, listener, true]);
      undo[undo.length] = () => target.removeEventListener(type, listener, true);
    }
  }
  /** @type {WeakMap<EventTarget, Inputs>} */
  const edits = new WeakMap();
  hear(window, "pointerdown keydown", (event) => event.isTrusted && setInputs([beginInput()]));
  hear(window, "mousedown pointerup mouseup click dblclick keypress keyup beforeinput input drop", (event) => {
    // A script's `execCommand` fires trusted events too, within the task that it already runs in.
    if (event.isTrusted && !(inputs?.length && event.type.endsWith("input"))) setInputs([latestInput || beginInput()]);
    if (event.type === "input") edits.set(event.composedPath()[0], inputs);
  });
  hear(window, "change blur focusout", (event) => {
    const [field] = event.composedPath();
    if (edits.get(field) && !field.matches?.(":focus")) leavingField = [event, edits.get(field) ?? null];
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

  // What is copied with no `copy` event, and what a handler of that event gives.
  /** @param {string} text */
  const copied = (text) => apply(dispatchEvent, bridge, [new Detailed("copied", { detail: stringify(text) })]);
  /** @param {ClipboardItem} [item] */
  async function textOf(item) {
    const type = ["text/plain", "text/html"].find((each) => item?.types.includes(each));
    return item && type ? (await item.getType(type)).text() : "";
  }
  for (const name of window.Clipboard ? ["writeText", "write"] : []) {
    wrap(Clipboard.prototype, name, (native, self, args) => {
      const text = () => (name === "write" ? textOf([...args[0]][0]).catch(() => "") : String(args[0]));
      const written = apply(then, apply(native, self, args), [async () => void copied(await text())]);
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

  /** Whether the last input here was a person's, who can answer the browser's own dialogs. */
  let personsTurn = false;
  hear(window, "pointerdown keydown", (event) => event.isTrusted && (personsTurn = !watch || watch.load));
  /** @param {string} news */
  const tellOfDialog = (news) => apply(dispatchEvent, bridge, [new Detailed("native", { detail: stringify(news) })]);
  wrap(window, "print", (native, self, args) => {
    tellOfDialog(personsTurn ? "printing" : "print");
    if (!personsTurn) return;
    apply(native, self, args);
    tellOfDialog("printed");
  });
  for (const name of ["showOpenFilePicker", "showSaveFilePicker", "showDirectoryPicker"]) {
    wrap(window, name, async (native, self, args) => {
      if (personsTurn) return apply(native, self, args);
      tellOfDialog(name);
      throw new DOMException("The user aborted a request.", "AbortError");
    });
  }

  // Only a hint: the driver checks it through CDP.
  wrap(window, "close", (native, self, args) => (report({ closing: true }), apply(native, self, args)));

  wrap(Element.prototype, "attachShadow", (native, self, args) => {
    const root = apply(native, self, args);
    if (root.mode === "closed") apply(dispatchEvent, bridge, [new Pointing("host", { relatedTarget: self })]);
    return root;
  });

  listen(bridge, "start", ({ detail }) => {
    if (detail !== "load") beginInput();
    personsTurn = false;
    running = null; // The last watch's work would pass its age on to this one's first timer.
    watch = { load: detail === "load", jobs: new Map(), others: lately.splice(0), mine: [], later: new Map() };
  });
  listen(bridge, "stop", () => {
    watch = null;
    latestInput = 0;
  });
  listen(bridge, "remove", () => undo.forEach((restore) => restore()));
  listen(bridge, "enter", ({ detail }) => {
    if (latestInput) setInputs([latestInput]);
    setCause(detail);
  });
  listen(bridge, "ask", () => {
    const [jobs, later] = [[...(watch?.jobs.values() ?? [])], [...(watch?.later.values() ?? [])]];
    bridge.title = stringify({
      jobs,
      later: later.map((due) => due - now()),
      others: watch?.others ?? [],
      mine: watch?.mine ?? [],
    });
  });
  apply(dispatchEvent, window, [new Pointing("orvima-hook", { relatedTarget: bridge })]);
})();
