// Past runs and sessions, from the journal.
import { get, request } from "../api.js";
import { h, markCurrent, put } from "../dom.js";
import { counted, duration, hostOf, moment } from "../format.js";
import { StepList } from "../steps.js";
import { attempt, badge, blank, button, prose } from "../widgets.js";
import { saveForm } from "./save_recipe.js";

/** @typedef {{id: number, session: string, started: number, ended: number, steps: number, failed: number,
 *   approved: number, denied: number, unanswered: number, url: string | null}} PastSession */
/** @typedef {{title: string, verdict: Node | null, facts: string[], answer?: string | null, path: string,
 *   live?: boolean, source: {run: number} | {session: string} | null}} Entry */

/** @param {{started: number, ended: number | null, steps: number}} past */
const factsOf = ({ started, ended, steps }) => [
  moment(started),
  counted(steps, "step"),
  ...(ended ? [duration((ended - started) * 1000)] : []),
];

/** @param {import("../types.js").Run} run @returns {Entry} */
function ofRun(run) {
  const unfinished = run.running ? badge("running", "accent") : badge("interrupted", "warn");
  return {
    title: run.goal,
    verdict: run.ok === null ? unfinished : run.ok ? badge("passed", "good") : badge("failed", "bad"),
    facts: [...factsOf(run), run.brain, `run ${run.id}`],
    answer: run.answer,
    path: `/history/runs/${run.id}`,
    live: run.running,
    source: run.ok && run.kind !== "research" ? { run: run.id } : null,
  };
}

/** @param {PastSession} past */
const answersOf = ({ approved, denied, unanswered }) =>
  Object.entries({ approved, denied, unanswered }).flatMap(([word, count]) => (count ? [`${count} ${word}`] : []));

/** @param {PastSession} past @returns {Entry} */
const ofSession = (past) => ({
  title: past.url ? hostOf(past.url) : "No page opened",
  verdict: past.failed ? badge(`${past.failed} not done`, "warn") : null,
  facts: [...factsOf(past), ...answersOf(past), `session ${past.session}`],
  source: { session: past.session },
  path: `/history/sessions/${past.session}`,
});

/** A link could not carry the token, so the file is fetched and then handed to the browser. @param {string} path */
async function saveExport(path) {
  const response = await request(`/api${path}/export`);
  const name = /filename="(.*)"/.exec(response.headers.get("Content-Disposition") ?? "")?.[1];
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Its steps are fetched when it is opened. @param {Entry} entry */
function row({ title, verdict, facts, answer, path, source, live = false }) {
  const steps = h("div");
  const summary = h("summary", {}, h("b", {}, title), verdict, h("small", {}, facts.filter(Boolean).join(" · ")));
  const el = h("details", { class: "card" }, summary, answer && h("p", { class: "outcome" }, answer), steps);
  const load = async () => {
    const list = new StepList();
    const record = await get(path);
    for (const step of record.steps) list.show(step, live);
    for (const question of record.questions) list.showQuestion(question);
    const exporting = button("Export as HTML", () => saveExport(path), { icon: "download" });
    put(steps, h("p", { class: "export" }, exporting), list.el, source && h("footer", {}, saveForm(source)));
  };
  el.ontoggle = () => el.open && attempt(load);
  return el;
}

/** @param {HTMLElement} el @param {string[]} route */
export async function historyPage(el, [chosen]) {
  // An MCP client brings its own planner, so a person who uses only that has sessions and no runs.
  const kind = ["runs", "sessions"].includes(chosen)
    ? chosen
    : (await get("/history/runs")).runs.length
      ? "runs"
      : "sessions";
  const links = [h("a", { href: "#/history/runs" }, "Runs"), h("a", { href: "#/history/sessions" }, "Sessions")];
  for (const link of links) markCurrent(link, link.hash.endsWith(kind));
  const list = h("div", { class: "cards" });
  let before = "";
  const older = async () => {
    const page = await get(`/history/${kind}?before=${before}`);
    list.append(...page[kind].map(kind === "runs" ? ofRun : ofSession).map(row));
    before = page[kind].at(-1)?.id;
    more.hidden = !page.more;
  };
  const more = button("Show older", older);
  await older();
  const none =
    kind === "runs"
      ? blank("clock", "No runs yet", prose("A goal that you give here or to `orvima run` is kept, with its steps."))
      : blank("clock", "No sessions yet", prose("Every step that an MCP client or `orvima call` takes is kept here."));
  const head = h("header", {}, h("h1", {}, "History"), h("nav", { class: "segments", "aria-label": "Kind" }, ...links));
  put(el, head, list.children.length ? list : none, more);
}
