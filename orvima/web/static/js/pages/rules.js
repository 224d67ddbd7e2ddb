// The user's own rules: where to ask more often, and what to stop asking about.
import { get, post, request } from "../api.js";
import { h, put } from "../dom.js";
import { capitalised } from "../format.js";
import { attempt, badge, blank, button, prose } from "../widgets.js";

/** @typedef {{id: string, effect: "ask" | "allow", site: string, kind: string}} Rule */

/** @param {Rule} rule @param {() => Promise<void>} refresh */
function ruleCard({ id, effect, site, kind }, refresh) {
  const remove = async () => {
    await request(`/api/rules/${id}`, { method: "DELETE" });
    await refresh();
  };
  const asks = effect === "ask";
  return h(
    "li",
    { class: "card rule" },
    h("p", {}, h("b", {}, site), " ", asks ? badge("asks more", "good") : badge("does not ask", "warn")),
    h("small", {}, asks ? "Ask before every write on this site and its subdomains." : capitalised(kind)),
    button("Remove", remove, { icon: "close" }),
  );
}

/** @param {HTMLElement} el */
export async function rulesPage(el) {
  const list = h("div");
  const refresh = async () => {
    /** @type {Rule[]} */
    const rules = (await get("/rules")).rules;
    const hint = "Add a site above, or choose “Always allow this kind” on an approval card.";
    const cards = rules.map((each) => ruleCard(each, refresh));
    put(list, cards.length ? h("ul", { class: "cards" }, ...cards) : blank("shield", "No rules yet", prose(hint)));
  };
  const site = h("input", { "aria-label": "Site", placeholder: "bank.example.com", required: true });
  const form = h("form", { class: "new-rule" }, site, h("button", { class: "primary" }, "Ask before every write"));
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(async () => {
      await post("/rules", { site: site.value });
      form.reset();
      await refresh();
    });
  };
  const about =
    "Rules hold for every session until you remove them. No rule lets a payment, a deletion or a grant pass.";
  await refresh();
  put(el, h("header", {}, h("h1", {}, "Rules"), prose(about)), form, list);
}
