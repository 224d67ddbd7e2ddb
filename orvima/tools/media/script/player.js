// Finds a document's audio and video, controls one player, and reads back its state.

/** @typedef {object} Memory
 * @property {HTMLMediaElement[]} players
 * @property {HTMLMediaElement[]} [detached] Players that are in no document.
 * @property {HTMLMediaElement} [last]
 * @property {Promise<object>} [outcome] */
const world = /** @type {{orvimaMedia?: Memory}} */ (globalThis);
const memory = (world.orvimaMedia ??= { players: [] });
const TIMEOUT_MS = 10000;

/** @param {Node[]} nodes */
function adopt(...nodes) {
  for (const node of nodes)
    if (node instanceof HTMLMediaElement && !memory.players.includes(node)) memory.players.push(node);
}

/** @param {Document | ShadowRoot} root */
function search(root) {
  for (const el of root.querySelectorAll("*")) {
    adopt(el);
    if (el.shadowRoot) search(el.shadowRoot);
  }
}

/** @param {HTMLMediaElement} el */
function stateOf(el) {
  const playing = !el.paused && !el.ended && !el.error;
  const { width, height } = el.getBoundingClientRect();
  const area = width * height;
  const decorative = el.muted && (el.loop || el.autoplay) && !el.controls;
  return {
    key: memory.players.indexOf(el),
    kind: el.localName,
    connected: el.isConnected,
    name: (el.ariaLabel || el.title || el.currentSrc.split(/[?#]/)[0].split("/").pop() || "").slice(0, 80),
    playing,
    decorative,
    position: el.currentTime,
    length: Number.isFinite(el.duration) ? el.duration : null,
    volume: Math.round(el.volume * 100),
    muted: el.muted,
    // How likely the user is to mean this player, strongest signal first.
    rank: [playing && !el.muted, el === memory.last, !decorative, playing, el.currentTime > 0, area].map(Number),
  };
}

/** Whether `holds` came true in time. @param {HTMLMediaElement} el @param {() => boolean} holds */
async function until(el, holds) {
  const deadline = performance.now() + TIMEOUT_MS;
  do await new Promise((resolve) => setTimeout(resolve, 50));
  while (!holds() && !el.error && performance.now() < deadline);
  return holds();
}

/** @param {HTMLMediaElement} el @param {number} to */
async function seek(el, to) {
  if (!el.readyState) {
    el.preload = "metadata";
    await until(el, () => el.readyState > 0);
  }
  const target = Math.max(0, Math.min(to, el.duration || 0));
  const began = performance.now();
  el.currentTime = target;
  const done = await until(el, () => !el.seeking);
  const drift = el.paused ? 0 : ((performance.now() - began) / 1000) * el.playbackRate;
  return done && el.currentTime > target - 0.5 && el.currentTime < target + drift + 0.5;
}

/** Checks `holds` after the page's own handlers have run, since they may undo a change.
 * @param {HTMLMediaElement} el @param {() => boolean} holds */
const stays = async (el, holds) => (await until(el, () => true)) && holds();

/** Each returns whether it worked. @type {Record<string, (el: HTMLMediaElement, value: number) => Promise<boolean>>} */
const actions = {
  async play(el) {
    const from = el.ended ? 0 : el.currentTime;
    el.play().catch(() => {}); // The element's state shows any failure.
    await until(el, () => el.paused || el.currentTime !== from);
    return el.ended || (!el.paused && el.currentTime !== from);
  },
  pause: (el) => (el.pause(), stays(el, () => el.paused)),
  seek,
  forward: (el, seconds) => seek(el, el.currentTime + seconds),
  back: (el, seconds) => seek(el, el.currentTime - seconds),
  volume: (el, level) => ((el.volume = level / 100), stays(el, () => Math.abs(el.volume * 100 - level) < 0.5)),
  mute: (el) => ((el.muted = true), stays(el, () => el.muted)),
  unmute: (el) => ((el.muted = false), stays(el, () => !el.muted)),
};

export const api = {
  /** @param {HTMLMediaElement[]} players */
  adoptDetached(...players) {
    adopt(...players);
    memory.detached = players;
  },
  players() {
    search(document);
    const loaded = memory.players.filter((el) => el.currentSrc || el.srcObject || el.src);
    return loaded.filter((el) => el.isConnected || !el.paused || memory.detached?.includes(el)).map(stateOf);
  },
  /** @param {number} key @param {string} action @param {number} value */
  begin(key, action, value) {
    const el = (memory.last = memory.players[key]);
    memory.outcome = actions[action](el, value).then((verified) => {
      return { ...stateOf(el), verified, broken: Boolean(el.error) || el.networkState === el.NETWORK_NO_SOURCE };
    });
  },
  /** The last action's outcome, or null while it is pending. */
  outcome: () => Promise.race([memory.outcome, new Promise((resolve) => setTimeout(resolve, 500, null))]),
};
