import { resources, time } from "../../format.js";
import { html } from "../../html.js";
import { Card, JobLink } from "../../parts.js";
import { describeArray } from "./arrays.js";
import { folded } from "./folded.js";
import { describeReplication } from "./replicas.js";

/**
 * An argument as a shell would need it.
 * @type {(word: string) => string}
 */
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @type {(ids?: string[]) => Child} */
const links = (ids) => (ids?.length ? ids.map((id, index) => html`${index > 0 && ", "}<${JobLink} id=${id} />`) : null);

/** @type {Component<JobProps>} */
export function Details({ job, session }) {
  const { spec, user, expectedStartAt, dueAt, attempts, element } = job;
  const facts = {
    Name: spec.name,
    Array: spec.array && describeArray(spec.array),
    Element: element && html`Index ${element.index} of <${JobLink} id=${element.array} />`,
    Command: html`<code>${folded(Array.isArray(spec.command) ? spec.command.map(quoted).join(" ") : spec.command)}</code>`,
    Image: spec.image,
    "Each task needs": resources(spec.resources),
    Elastic: spec.minTasks && `From ${spec.minTasks} to ${spec.tasks} tasks`,
    "Processes per task": spec.processesPerTask && String(spec.processesPerTask),
    Mounts: spec.mounts?.join(", "),
    Upload: spec.upload && html`<code>${spec.upload}</code>`,
    Inputs: spec.inputs?.join(", "),
    Outputs: spec.outputs?.join(", "),
    Replicas: describeReplication(spec),
    Checkpoint: spec.checkpoint && "Carried between attempts",
    "Sealed env": spec.sealedEnv && "Encrypted, and given only to its tasks",
    "API token": spec.apiToken && "Its tasks may act as its user in its queue",
    Routed: attempts.at(-1)?.routedBecause,
    Queue: spec.queue,
    User: user,
    Labels: Object.entries(spec.labels)
      .map(([key, value]) => `${key}=${value}`)
      .join(", "),
    Unset: spec.unset?.join(", "),
    "Time limit": spec.timeLimit,
    "Silence limit": spec.silenceLimit,
    "Ends with": spec.endsWith,
    "Stop signal": spec.stopSignal,
    Warned:
      spec.warnBefore && `${spec.warnBefore} before the limit${spec.warnSignal ? `, with ${spec.warnSignal}` : ""}`,
    "Signals go to": spec.signalTo,
    Estimate: spec.estimate,
    "Expected start": expectedStartAt && time(expectedStartAt, session),
    Held: spec.hold && "Until it is released",
    "Start after": spec.startAfter,
    Reservation: spec.reservation,
    Speculate: spec.speculate && `Slow elements get a copy, for at most ${spec.speculate} more worker time`,
    Priority: spec.priority && String(spec.priority),
    Preemptible: spec.preemptible && "Yes",
    Deadline: dueAt && time(dueAt, session),
    After: links(spec.after),
    "After any end of": links(spec.afterAny),
  };
  const entries = Object.entries(facts).map(([term, value]) =>
    value ? html`<dt>${term}</dt><dd>${typeof value === "string" ? folded(value) : value}</dd>` : null,
  );
  return html`<${Card} title="Job"><dl class="facts">${entries}</dl><//>`;
}
