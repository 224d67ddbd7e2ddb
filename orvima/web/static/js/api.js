// Requests to the hub. The token stays in this tab's own storage: a cookie would go to every local port.

export class ApiError extends Error {
  /** @param {number} status @param {string} message @param {any} reply The hub's whole answer. */
  constructor(status, message, reply = {}) {
    super(message);
    this.status = status;
    this.reply = reply;
  }
}

let signingIn = Promise.resolve();

/** Move a token out of the address bar. Says whether there was one. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", "#/");
  // An opened URL has a temporary token, which is exchanged for the lasting one.
  signingIn = send("/api/sign-in", { method: "POST" })
    .then(async (response) => sessionStorage.setItem("token", (await response.json()).token))
    .catch(() => {}); // The next request reports it.
  return true;
}

/** @param {string} path @param {RequestInit} options */
export async function request(path, options = {}) {
  await signingIn;
  return send(path, options);
}

/** @param {string} path @param {RequestInit} options */
async function send(path, options) {
  const token = encodeURIComponent(sessionStorage.getItem("token") ?? "");
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new ApiError(0, "Orvima is not answering.");
  });
  if (response.ok) return response;
  const reply = await response.json();
  throw new ApiError(response.status, reply.error, reply);
}

/** @param {string} path */
export const get = async (path) => (await request(`/api${path}`)).json();

/** @param {string} path @param {object} body */
export const post = async (path, body = {}) =>
  (await request(`/api${path}`, { method: "POST", body: JSON.stringify(body) })).json();

/** @param {string} session @param {"pause" | "resume" | "cancel"} action */
export const steer = (session, action) => post(`/sessions/${session}/control`, { action });
