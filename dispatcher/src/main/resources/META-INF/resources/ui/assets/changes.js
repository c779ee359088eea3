import { call } from "./api.js";
import { h } from "./dom.js";
import { span, time } from "./format.js";
import { card, table } from "./parts.js";

/** @type {Record<string, string>} */
const DONE = { UPDATE: "Updated", HOLD: "Held", RELEASE: "Released", RETRY: "Retried" };

/**
 * An element that has been forgotten has ended, but has no times.
 * @type {(job: Job) => boolean}
 */
export const hasEnded = ({ state }) => state !== "QUEUED" && state !== "RUNNING";

/**
 * Offers the one of retry, release and hold that the job's state allows.
 * @type {(job: Job, path: string, context: Context) => Child}
 */
export function changeButton(job, path, context) {
  const [verb, label] = hasEnded(job) ? ["retry", "Retry"] : job.spec.hold ? ["release", "Release"] : ["hold", "Hold"];
  const onclick = () =>
    (verb !== "retry" ||
      confirm(`Run ${job.array ? "the failed and cancelled elements of" : "job"} ${job.id} again?`)) &&
    context.act(call(`${path}/${verb}`, { method: "POST" }));
  const isPointless = job.array && job.array.succeeded === job.array.size;
  return !isPointless && h("button", { onclick }, `${label} job`);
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
 * The start of the first attempt since the latest retry. For an array, it is the start of its first element.
 * @type {(job: Job) => string | null}
 */
export const startOfRun = (job) =>
  job.array
    ? job.startedAt
    : (job.attempts.find(({ startedAt }) => startedAt >= (job.waitingFrom ?? ""))?.startedAt ?? null);

/**
 * Time that a user kept the job back does not count.
 * @type {(job: Job) => string}
 */
export function waited(job) {
  const started = startOfRun(job);
  // An array keeps its first start when it is retried.
  const from = job.waitingFrom && (!started || job.waitingFrom <= started) ? job.waitingFrom : job.submittedAt;
  const isKeptBack = job.spec.hold || (job.waitingFrom && from > (job.endedAt ?? new Date().toISOString()));
  return span(!started && (isKeptBack || hasEnded(job) !== Boolean(job.endedAt)) ? null : from, started ?? job.endedAt);
}
