import { duration, span, time } from "../../format.js";
import { html } from "../../html.js";
import { Card, Empty } from "../../parts.js";
import { now } from "../../session.js";
import { Table } from "../../table.js";
import { folded } from "./folded.js";

/**
 * An element that has been forgotten has ended, but has no times.
 * @type {(job: Job) => boolean}
 */
export const hasEnded = ({ state }) => state !== "QUEUED" && state !== "RUNNING";

/**
 * Whether this is an element whose array has only its state, so that its attempts and cost are unknown here.
 * @type {(job: Job) => boolean}
 */
export const hasNoRecord = (job) => hasEnded(job) && !job.endedAt;

/**
 * The start of the first attempt since the latest retry. For an array, it is the start of its first element.
 * @type {(job: Job) => string | null}
 */
const startOfRun = (job) =>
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
  const isKeptBack = job.spec.hold || (job.waitingFrom && from > (job.endedAt ?? new Date(now()).toISOString()));
  return span(!started && (isKeptBack || hasEnded(job) !== Boolean(job.endedAt)) ? null : from, started ?? job.endedAt);
}

/** @type {(attempt: Attempt) => number} */
export const secondsOf = ({ startedAt, endedAt }) =>
  Math.max(0, (endedAt ? Date.parse(endedAt) : now()) - Date.parse(startedAt)) / 1000;

/**
 * The attempt that stands for the job. Among an attempt and its copies that is the winner, or else one that runs.
 * @type {(job: Job) => Attempt | undefined}
 */
export function lastAttempt({ attempts, state }) {
  const together = attempts.slice(Math.max(0, attempts.map(({ copy }) => !copy).lastIndexOf(true)));
  const chosen =
    state === "SUCCEEDED" ? together.filter(({ won }) => won).at(-1) : together.find(({ endedAt }) => !endedAt);
  return chosen ?? (together[0]?.copy ? together.at(-1) : together[0]);
}

/**
 * The time in which a job's attempts ran, without the waits between them. Time in which several ran counts once. An array
 * runs from its first start to its last end.
 * @type {(job: Job) => string}
 */
export function ran({ attempts, startedAt, endedAt }) {
  let seconds = 0;
  let countedUntil = 0;
  for (const attempt of attempts) {
    const start = Date.parse(attempt.startedAt) / 1000;
    const end = start + secondsOf(attempt);
    seconds += Math.max(0, end - Math.max(start, countedUntil));
    countedUntil = Math.max(countedUntil, end);
  }
  return attempts.length === 0 ? span(startedAt, endedAt) : duration(seconds);
}

/** @type {Component<JobProps>} */
export function Attempts({ job, session }) {
  const rows = job.attempts.map((attempt) => ({
    key: attempt.number,
    cells: [
      attempt.copy
        ? `${attempt.number} (${attempt.replica ? "replica" : "copy"}${attempt.won ? ", won" : ""})`
        : attempt.number,
      time(attempt.startedAt, session),
      duration(secondsOf(attempt)),
      attempt.tasks,
      folded(`${attempt.shape ? `${attempt.shape}: ` : ""}${attempt.workers.join(", ")}`),
      attempt.message ?? "running",
    ],
  }));
  const content =
    rows.length === 0
      ? html`<${Empty}>${hasEnded(job) ? "There are none on record." : "It has not started."}<//>`
      : html`<${Table} headings=${["Attempt", "Started", "#Ran", "#Tasks", "Workers", "Outcome"]} rows=${rows} />`;
  return html`<${Card} title="Attempts">${content}<//>`;
}
