// Runs in the page's own world. It gives a browser that lacks WebMCP the API through which a page registers tools,
// under both its present name (`document.modelContext`) and its first (`navigator.modelContext`).
// It talks to `webmcp/tools.js` through the hook's element, and is trusted with nothing.
addEventListener(
  "orvima-hook",
  (handover) => {
    const bridge = /** @type {EventTarget} */ (/** @type {FocusEvent} */ (handover).relatedTarget);
    const [{ parse, stringify }, Detailed] = [JSON, CustomEvent];
    try {
      // By default the browser, too, keeps the API from insecure pages and from frames of another origin.
      if (!isSecureContext || !top?.document) return;
    } catch {
      return;
    }
    /** @param {string} type @param {unknown} news */
    const tell = (type, news) => bridge.dispatchEvent(new Detailed(type, { detail: stringify(news) }));
    /** @type {Map<string, {facts: object, tool: any}>} */
    const tools = new Map();
    let running = new AbortController();
    let isInUse = false;
    /** @param {any} tool @returns {object} */
    const factsOf = ({ name, description, inputSchema, annotations }) =>
      parse(stringify({ name, description, inputSchema, annotations }));

    /** @param {any} tool @param {AbortSignal} [signal] */
    function register(tool, signal) {
      const { name, description, execute } = tool;
      if (typeof execute !== "function" || typeof name !== "string") throw new TypeError("That is not a tool.");
      if (!name || !description || tools.has(name))
        throw new DOMException("A tool needs a name of its own and a description.", "InvalidStateError");
      signal?.throwIfAborted();
      const entry = { facts: factsOf(tool), tool };
      isInUse = true;
      tools.set(name, entry);
      signal?.addEventListener("abort", () => tools.get(name) === entry && context.unregisterTool(name));
      changed();
    }

    const changed = () => queueMicrotask(() => context.dispatchEvent(new Event("toolchange")));

    /** @param {string} name @param {unknown} input @param {AbortSignal} [signal] */
    async function run(name, input, signal) {
      if (!tools.has(name)) throw new DOMException("The page has withdrawn that tool.", "NotFoundError");
      const client = { signal, requestUserInteraction: async (/** @type {() => unknown} */ ask) => ask() };
      return tools.get(name)?.tool.execute(input, client);
    }

    const context = new (class ModelContext extends EventTarget {
      /** @param {unknown} tool @param {{signal?: AbortSignal}} [options] */
      async registerTool(tool, options) {
        register(tool, options?.signal);
      }
      async getTools() {
        return [...tools.values()].map(({ facts }) => ({ ...facts, origin, window }));
      }
      /** @param {{name: string}} tool @param {unknown} input @param {{signal?: AbortSignal}} [options] */
      async executeTool({ name }, input, options) {
        const result = await run(name, typeof input === "string" ? parse(input) : input, options?.signal);
        return typeof result === "string" ? result : stringify(result);
      }
      // The rest are from earlier drafts, which pages still use.
      /** @param {string} name */
      unregisterTool(name) {
        if (tools.delete(name)) changed();
      }
      /** @param {{tools?: unknown[]}} [offer] */
      provideContext(offer) {
        this.clearContext();
        for (const tool of offer?.tools ?? []) register(tool);
      }
      clearContext() {
        tools.clear();
        changed();
      }
    })();

    /** @type {object[]} */
    const owners = [Document.prototype, Navigator.prototype].filter((owner) => !("modelContext" in owner));
    for (const owner of owners)
      Object.defineProperty(owner, "modelContext", { value: context, configurable: true, writable: true });

    /** A tool has done its work even if its result has no form in JSON. @param {unknown} result */
    function sendable(result) {
      try {
        stringify(result);
        return result;
      } catch {
        return typeof result === "bigint" ? String(result) : undefined;
      }
    }

    /** @param {number} call @param {unknown} work */
    async function answer(call, work) {
      try {
        tell("toolEnded", { call, result: sendable(await work) });
      } catch (error) {
        tell("toolEnded", { call, thrown: String(error) });
      }
    }

    /** @param {string} type @param {(order: any) => unknown} obey */
    const onOrder = (type, obey) =>
      bridge.addEventListener(type, (order) => obey(parse(/** @type {CustomEvent} */ (order).detail || "{}")));

    /** The browser's own API, a page's polyfill, or the one that an earlier session left. @returns {any[]} */
    const otherContexts = () =>
      [...new Set([document, navigator].map((owner) => Reflect.get(owner, "modelContext")))].filter(
        (each) => each !== context && typeof each?.getTools === "function",
      );
    /** Their tools, as last listed. @type {Map<string, {owner: any, tool: any}>} */
    const otherTools = new Map();

    onOrder("listTools", async () => {
      const [listed, others] = [[...tools.values()].map(({ facts }) => facts), otherContexts()];
      if (!listed.length && !others.length) return;
      tell("toolsComing", {});
      otherTools.clear();
      for (const owner of others) {
        for (const tool of await (async () => [...(await owner.getTools())])().catch(() => [])) {
          if (tool.window && tool.window !== window) continue; // Each frame lists its own.
          otherTools.set(tool.name, { owner, tool });
          listed.push(factsOf(tool));
        }
      }
      tell("toolsListed", listed);
    });
    onOrder("runTool", ({ call, name, input }) => {
      const [{ signal }, other] = [(running = new AbortController()), !tools.has(name) && otherTools.get(name)];
      const runOther = async () => other && other.owner.executeTool(other.tool, input, { signal });
      answer(call, other ? runOther() : run(name, input, signal));
    });
    onOrder("stopTool", () => running.abort());
    // A form's handler learns that an agent is submitting it, and may give an answer.
    onOrder("expectSubmit", ({ call }) => {
      /** @param {Event} event */
      const mark = (event) =>
        Object.defineProperties(event, {
          agentInvoked: { value: true },
          respondWith: { value: (/** @type {unknown} */ work) => (tell("toolAnswers", {}), void answer(call, work)) },
        });
      addEventListener("submit", mark, { capture: true, once: true });
      bridge.addEventListener("submitted", () => removeEventListener("submit", mark, true), { once: true });
    });
    onOrder("remove", () => {
      // A page that has used the API goes on doing so, and the next session finds its tools there.
      for (const owner of isInUse ? [] : owners) Reflect.deleteProperty(owner, "modelContext");
    });
  },
  { once: true },
);
