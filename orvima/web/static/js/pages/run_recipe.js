// The form that runs a reviewed recipe with its values, and shows how that went.
import { get, post, steer } from "../api.js";
import { h, put } from "../dom.js";
import { badge, button, field, icon } from "../widgets.js";

/** @typedef {{kind?: string, default?: string, choices?: string[]}} Slot */

const POLL_MS = 300;
const HINTS = { number: "A number", date: "A date, such as 2030-12-31", email: "An email address" };

/** One session serves all the runs of this tab, so that they do not pile up. */
async function ownSession() {
  /** @type {{id: string}[]} */
  const open = (await get("/sessions")).sessions;
  const kept = open.find((each) => each.id === sessionStorage.getItem("recipe session"));
  const { id } = kept ?? (await post("/sessions", { label: "Recipes" }));
  sessionStorage.setItem("recipe session", id);
  return /** @type {string} */ (id);
}

/** @param {Slot} slot @param {boolean} hidden */
function control({ kind = "", default: given, choices }, hidden) {
  const required = given === undefined;
  const options = choices && [...(required ? [""] : []), ...choices].map((each) => h("option", {}, each));
  const placeholder = Object(HINTS)[kind];
  const el = options
    ? h("select", { required }, ...options)
    : given?.includes("\n")
      ? h("textarea", { rows: 3 })
      : h("input", { required, placeholder, type: hidden ? "password" : "text", autocomplete: "off" });
  el.value = choices?.find((each) => each.toLowerCase() === given?.toLowerCase()) ?? given ?? "";
  return el;
}

/** @param {import("./recipes.js").Recipe} recipe */
export function runForm({ name, digest, slots = {}, private: hidden }) {
  const controls = Object.entries(slots).map(([key, slot]) => ({ key, el: control(slot, hidden.includes(key)) }));
  const run = h("button", { class: "primary" }, icon("play"), h("span", {}, "Run"));
  const actions = h("div", { class: "actions" }, run);
  const status = h("div", { role: "status" });
  const fields = h("div", { class: "fields" }, ...controls.map(({ key, el }) => field(key, el)));
  const form = h("form", { class: "run-recipe", "aria-label": `Run ${name}` }, fields, actions, status);

  async function start() {
    const values = Object.fromEntries(controls.map(({ key, el }) => [key, el.value]));
    const session = await ownSession();
    await post(`/sessions/${session}/recipe`, { name, digest, values });
    const cancel = button("Cancel", () => steer(session, "cancel"), { icon: "stop" });
    actions.append(cancel, h("a", { href: `#/session/${session}` }, "Watch"));
    try {
      while (form.isConnected) {
        const result = await get(`/sessions/${session}/result`);
        if (result.state === "ended") return result;
        await new Promise((resume) => setTimeout(resume, POLL_MS));
      }
      return {};
    } finally {
      if (document.activeElement === cancel) run.focus();
      cancel.remove();
    }
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    // Not `disabled`, which would drop the keyboard's focus.
    if (run.ariaDisabled) return;
    run.ariaDisabled = "true";
    actions.querySelector("a")?.remove();
    put(status, badge("running", "accent"));
    const { ok, answer, error } = await start().catch((failure) => ({ error: failure.message }));
    put(status, ok ? badge("passed", "good") : badge(answer ? "failed" : "error", "bad"), h("p", {}, answer ?? error));
    run.ariaDisabled = null;
  };
  return form;
}
