// The shapes that the API sends.

/**
 * @typedef {{tab: string, url: string, title: string, live: boolean, crashed?: boolean, opener?: string | null,
 *   loading?: boolean, form_answer?: boolean, refusal?: string | null,
 *   file_chooser?: {multiple: boolean, answerable: boolean} | null,
 *   dialog: {type: string, message: string, id?: number, default?: string} | null}} Tab
 *
 * @typedef {{id: string, label: string, folder: string, state: "running" | "pausing" | "paused",
 *   paused_by: "human" | "agent" | null, busy: boolean, gate: GateState, demo: boolean, deletable: boolean,
 *   isolated: boolean, profile: string | null,
 *   active_tab: string | null, parallel: boolean, browser_loss: string | null, tabs: Tab[]}} Session
 *
 * @typedef {{id: string, session: string, tab: string | null, tier: string, reason: string, site: string,
 *   what: string, rows: {kind: string, label: string, value: string}[],
 *   changes: {label: string, before: string, after: string}[] | null,
 *   mark: {x: number, y: number, width: number, height: number} | null, errand: boolean, degraded: boolean,
 *   rememberable: boolean, picture: string | null, seconds_left: number}} Approval
 *
 * @typedef {"on" | "off" | "degraded"} GateState
 * @typedef {{gate: GateState, sessions: Session[], approvals: Approval[], approved: Approval[]}} Overview
 *
 * @typedef {{ok: boolean, code?: string, error?: string, verified?: boolean, note?: string, url?: string,
 *   tab?: string, changes?: string, requests?: unknown[] | string}} Outcome
 * @typedef {{id: number, tool: string, args: Record<string, unknown>, target: string | null, started: number,
 *   ms: number | null, outcome: Outcome | null,
 *   verdict: {tier: string, reason: string, decision: string} | null}} Step
 *
 * @typedef {{id: string, asked: number, answer: "approved" | "denied" | "revoked" | null, answered: number | null,
 *   ending: string | null, picture: Approval["picture"], mark: Approval["mark"],
 *   shown: Pick<Approval, "what" | "tier" | "reason"> & Partial<Approval>}} Question
 *
 * @typedef {{id: number, session: string, kind: string, goal: string, brain: string, started: number,
 *   ended: number | null, ok: boolean | null, answer: string | null, steps: number, running: boolean}} Run
 *
 * @typedef {{label: string, detail?: string, group?: string, disabled?: boolean, selected?: boolean}} PickerOption
 * @typedef {{id: string, kind: string, box: {x: number, y: number, width: number, height: number},
 *   options?: PickerOption[], value?: string, min?: string, max?: string, step?: string}} Picker
 *
 * @typedef {{session: string, tab: string, data: string, width: number, height: number}} Frame
 * @typedef {{tab: string, x: number, y: number, width: number, height: number}} Mark
 */

export {};
