// The popup: the status, sharing a tab, and the stop button.

const WORDS = {
  connected: ["Connected", "Orvima works in its own tab group, and in the tabs that you share."],
  waiting: ["Ready", "No agent is here now. It connects when a client runs Orvima with --extension."],
  elsewhere: [
    "Not in use",
    "Orvima connected to another browser or profile. Turn the extension off there to use this one.",
  ],
  unpaired: ["Not paired", "Run “orvima extension” in a terminal, and load the folder that it prints."],
  stopped: ["Stopped", "Orvima has let go of every tab, and can do nothing in this browser until you resume."],
};

/** @param {string} selector @param {ParentNode} root */
const find = (selector, root = document) => /** @type {HTMLElement} */ (root.querySelector(selector));
let shown = "";

/** @param {string} action @param {number} [tabId] */
async function ask(action, tabId) {
  const state = await chrome.runtime.sendMessage({ action, tabId });
  if (JSON.stringify(state) !== shown) show(state);
  shown = JSON.stringify(state);
}

/** @param {import("./worker.js").State} state */
function show({ status, front, tabs }) {
  const stopped = status === "stopped";
  [find("#status").textContent, find("#detail").textContent] = WORDS[status];
  find("#status").className = status;
  find("#front").hidden = stopped || status === "unpaired" || !front || tabs.some(({ tabId }) => tabId === front.tabId);
  find("#front-title").textContent = front?.title ?? "";
  find("#share").onclick = () => ask("share", front?.tabId);
  find("#tabs").hidden = stopped || !tabs.length;
  find("ul").replaceChildren(...tabs.map(row));
  find("#stop").hidden = stopped || status === "unpaired";
  find("#resume").hidden = !stopped;
}

/** @param {import("./worker.js").State["tabs"][number]} tab */
function row({ tabId, kind, title, attached }) {
  const item = document.importNode(/** @type {HTMLTemplateElement} */ (find("template")).content, true);
  find("b", item).textContent = title || "New tab";
  find("small", item).textContent = (kind === "own" ? "Orvima’s own" : "Shared by you") + (attached ? " · in use" : "");
  find("button", item).hidden = kind === "own";
  find("button", item).onclick = () => ask("unshare", tabId);
  return item;
}

find("#stop").onclick = () => ask("stop");
find("#resume").onclick = () => ask("resume");
ask("look");
setInterval(ask, 500, "look");
