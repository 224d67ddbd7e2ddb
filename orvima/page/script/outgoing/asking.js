// Asks the driver whether something may leave, and keeps the page working if the driver has gone.

const SILENT_SECONDS = 4;
/** How long after an action began an unanswered question means "no", and how long new tabs are asked about. */
const [STRICT_MS, RECENT_MS] = [5000, 60_000];

/** "keep-alive" is "send", and may also pass a held message.
 * @typedef {"send" | "keep-alive" | "hold" | "drop"} Decision
 * @typedef {{kind: "message" | "request" | "tab", method: string, url: string, headers?: object, body?: string}} Subject
 * @typedef {{id: string, strict: boolean, held: boolean, decided: (verdict: Decision, held: boolean) => unknown}} Question */

/** The driver turns `asking` off when no call is the cause, and on again before its next action. */
export const driver = { asking: true, actedAt: -Infinity, tell: /** @type {(message: object) => void} */ (() => {}) };
/** @type {Map<string, Question>} */
const questions = new Map();
const idPrefix = Math.random().toString(36).slice(2);
let [asked, silentSeconds, listening] = [0, 0, false];
/** The functions from before `hook/`, so that no action is credited with this work. @type {typeof setTimeout} */
export let delay;

/** @param {(payload: string) => void} binding */
export function connect(binding) {
  const { stringify } = JSON;
  driver.tell = (message) => binding(stringify(message));
  delay = setTimeout.bind(globalThis);
}

export const actedRecently = () => driver.asking && performance.now() - driver.actedAt < RECENT_MS;

/** @param {Subject | Promise<Subject>} subject @param {Question["decided"]} decided is called once, with the outcome */
export function ask(subject, decided) {
  const id = `${idPrefix}.${++asked}`;
  questions.set(id, { id, strict: performance.now() - driver.actedAt < STRICT_MS, held: false, decided });
  const put = (/** @type {Subject} */ known) => questions.has(id) && driver.tell({ type: "ask", id, ...known });
  if ("kind" in subject) put(subject);
  else subject.then(put, () => decide(id, "drop"));
  if (!listening) listenForDriver();
  return id;
}

/** @param {string} id @param {Decision} verdict */
export function decide(id, verdict) {
  const question = questions.get(id);
  if (!question) return "the page gave up";
  if (verdict === "hold") return void (question.held = true);
  questions.delete(id);
  return question.decided(verdict, question.held);
}

/** The page no longer wants it sent. @param {string} id */
export function withdraw(id) {
  if (questions.delete(id)) driver.tell({ type: "withdraw", id });
}

/** Decide without the driver. What it has held is never sent. @param {boolean} doubting whether it may have objected */
export function decideAll(doubting) {
  for (const { id, held, strict } of [...questions.values()]) {
    driver.tell({ type: "withdraw", id });
    decide(id, held || (doubting && strict) ? "drop" : "send");
  }
}

export function heardFromDriver() {
  silentSeconds = 0;
}

/** Nothing tells a page that its debugger has gone. Ticks are counted, since a dialog or sleep stops the page too. */
function listenForDriver() {
  listening = true;
  delay(() => {
    listening = false;
    if (!questions.size) return heardFromDriver();
    if (++silentSeconds >= SILENT_SECONDS) {
      driver.asking = false;
      decideAll(true);
    }
    driver.tell({ type: "ping" });
    listenForDriver();
  }, 1000);
}
