import { call } from "./api.js";
import { h } from "./dom.js";
import { span, time } from "./format.js";
import { card, table } from "./parts.js";

/** @type {Record<string, string>} */
const DONE = { UPDATE: "Updated", HOLD: "Held", RELEASE: "Released", RETRY: "Retried" };

/**
 * Offers the one of retry, release and hold that the job's state allows.
 * @type {(job: Job, path: string, context: Context) => HTMLElement}
 */
export function changeButton(job, path, context) {
  const [verb, label] = job.endedAt ? ["retry", "Retry"] : job.spec.hold ? ["release", "Release"] : ["hold", "Hold"];
  const onclick = () =>
    (verb !== "retry" || confirm(`Run job ${job.id} again?`)) &&
    context.act(call(`${path}/${verb}`, { method: "POST" }));
  return h("button", { onclick }, `${label} job`);
}

/** @type {(job: Job, session: Session) => HTMLElement | undefined} */
export function changesCard(job, session) {
  const rows = job.changes?.map(({ at, user, action, set }) => [
    time(at, session),
    user,
    DONE[action] ?? action,
    Object.entries(set ?? {})
      .map(([field, value]) => `${field} ${value}`)
      .join(", "),
  ]);
  return rows && card("Changes", table(["Time", "User", "Change", "New values"], rows));
}

/**
 * The start of the first attempt since the latest retry.
 * @type {(job: Job) => string | null}
 */
export const startOfRun = (job) =>
  job.attempts.find(({ startedAt }) => startedAt >= (job.waitingFrom ?? ""))?.startedAt ?? null;

/**
 * Time that a user kept the job back does not count.
 * @type {(job: Job) => string}
 */
export function waited(job) {
  const from = job.waitingFrom ?? job.submittedAt;
  const started = startOfRun(job);
  const isKeptBack = job.spec.hold || (job.waitingFrom && from > (job.endedAt ?? new Date().toISOString()));
  return span(!started && isKeptBack ? null : from, started ?? job.endedAt);
}
