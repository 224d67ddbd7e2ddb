// The connection to the hub. Each side proves that it knows the secret in this extension's own folder.

const LOOK_MS = 500;
const ANOTHER_BROWSER = 4409;

/** @typedef {"unpaired" | "waiting" | "elsewhere" | "connected"} Status */
/** @type {Status} */
export let status = "waiting";
/** Set only once the hub has proved itself. @type {WebSocket | null} */
let hub = null;

/** @param {object} message */
export const send = (message) => hub?.send(JSON.stringify(message));

/** @param {string} method @param {object} params @param {string} [sessionId] */
export const emit = (method, params, sessionId) => send({ method, params, sessionId });

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** An unpacked extension reads its files from the disk each time. @param {string} name */
const ownFile = (name) =>
  fetch(name, { cache: "no-store" })
    .then((answer) => answer.json())
    .catch(() => ({}));

/** @param {string} secret @param {unknown[]} words */
async function proof(secret, ...words) {
  const bytes = (/** @type {string} */ text) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signed = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(words.join(" "))));
  return Array.from(signed, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @typedef {{command: (message: any, answer: (outcome: object) => void) => void, changed: () => void, lost: () => Promise<void>}} Listener */

/** Resolves with the code that the connection closed with.
 * @param {string} secret @param {{port: number, challenge: string}} relay @param {Listener} listener @returns {Promise<number>} */
async function connectToHub(secret, { port, challenge }, listener) {
  const words = [port, challenge, crypto.randomUUID()];
  const [mine, theirs] = await Promise.all(["extension", "hub"].map((side) => proof(secret, side, ...words)));
  const socket = new WebSocket(`ws://127.0.0.1:${Number(port)}/${words[2]}/${mine}`);
  return new Promise((resolve) => {
    const refuse = () => (socket.close(), resolve(0));
    const timeout = setTimeout(refuse, 5000);
    socket.onclose = ({ code }) => resolve(code);
    socket.onmessage = ({ data }) => {
      if (data !== theirs) return refuse();
      clearTimeout(timeout);
      socket.onmessage = ({ data }) => {
        if (!hub) {
          [hub, status] = [socket, "connected"];
          listener.changed();
        }
        const message = JSON.parse(data);
        // On this socket, so that a late answer never reaches another hub.
        listener.command(message, (outcome) => {
          if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ id: message.id, ...outcome }));
        });
      };
    };
  });
}

/** Connects whenever a hub announces itself in `relay.json`. Polling a file needs no network and no fixed port.
 * @param {Listener} listener */
export async function keepLinked(listener) {
  // A worker is suspended after 30 s with no call to the browser.
  setInterval(() => chrome.runtime.getPlatformInfo(), 20_000);
  let [answered, tries] = ["", 0];
  for (let first = true; ; first = false) {
    const relay = await ownFile("relay.json");
    if (relay.challenge !== answered) [answered, tries] = [relay.challenge, 0];
    // A killed hub leaves its announcement behind, so try each one only twice.
    const called = relay.port && tries++ < 2;
    if (called || first || status === "unpaired") {
      const [{ secret }, manifest] = await Promise.all([ownFile("pairing.json"), ownFile("manifest.json")]);
      if (manifest.version && manifest.version_name !== chrome.runtime.getManifest().version_name) {
        return chrome.runtime.reload();
      }
      const code = secret && called ? await connectToHub(secret, relay, listener) : 0;
      hub = null;
      status = !secret ? "unpaired" : code === ANOTHER_BROWSER ? "elsewhere" : "waiting";
      await listener.lost();
      listener.changed();
      if (called && (await ownFile("relay.json")).challenge !== answered) continue;
    }
    await pause(LOOK_MS);
  }
}
