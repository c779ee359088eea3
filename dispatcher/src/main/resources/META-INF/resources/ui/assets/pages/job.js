import { address, param } from "../address.js";
import { count, duration, money, time, width } from "../format.js";
import { html } from "../html.js";
import { Output } from "../output.js";
import { Badge, Card, Empty, Figure, Heading, Notice } from "../parts.js";
import { usePolling, whenLoaded } from "../polling.js";
import { maySubmitTo } from "../session.js";
import { Elements } from "./job/arrays.js";
import { Attempts, hasEnded, hasNoRecord, lastAttempt, ran, waited } from "./job/attempts.js";
import { Changes, JobButtons, mayChange } from "./job/changes.js";
import { Details } from "./job/details.js";
import { SavedFiles } from "./job/outputs.js";
import { Replicas } from "./job/replicas.js";
import { Usage } from "./job/usage.js";

const ARCHIVED =
  "This job is no longer retained, so only its history is left. It has no output or files, and cannot be retried.";
const REUSED = "The id of the job that you chose has been used again. This page shows the latest job with that id.";

/** @type {Page} */
export function JobPage({ session }) {
  const id = address().subject;
  const path = `/api/v1/jobs/${encodeURIComponent(id)}`;
  /** @type {Polled<Job>} */
  const polled = usePolling(
    (get) => get(path),
    (job) => (hasEnded(job) ? 10 : 1),
    path,
  );
  const job = polled.data;
  return html`
    <${Heading} title=${id} tab="Job ${id}">
      ${job && mayChange(job, session) && html`<${JobButtons} job=${job} path=${path} session=${session} />`}
    <//>
    ${whenLoaded(polled, (loaded) => content({ job: loaded, path, session }))}`;
}

/** @type {(props: JobProps) => Child} */
function content(props) {
  const { job, session } = props;
  const isAnother = param("submitted", job.submittedAt) !== job.submittedAt;
  const hasFiles = job.spec.outputs && mayChange(job, session);
  return html`
    ${isAnother && html`<${Notice}>${REUSED}<//>`}
    ${job.archived && html`<${Notice}>${ARCHIVED}<//>`}
    ${status(props)}
    ${figures(props)}
    ${job.array && html`<${Elements} ...${props} tally=${job.array} />`}
    <${Card} title="Output">${output(props)}<//>
    ${hasFiles && html`<${SavedFiles} ...${props} />`}
    <${Usage} ...${props} />
    ${!job.array && html`<${Attempts} ...${props} />`}
    <${Replicas} ...${props} />
    <${Details} ...${props} />
    <${Changes} ...${props} />`;
}

/** @type {(props: JobProps) => Child} */
function status({ job, session }) {
  const latest = lastAttempt(job);
  const mayEnter = latest && !latest.endedAt && maySubmitTo(session, job.spec.queue);
  const rank = Number(param("rank")) < (latest?.tasks ?? 0) ? Number(param("rank")) : 0;
  return html`
    <section class="card" id="status">
      <p class="advice"><${Badge} state=${job.state} /> ${job.message}</p>
      <p class="soft">Reason: ${job.reason}</p>
      ${mayEnter && html`<p class="soft">Look inside: <code>muster exec ${job.id} --rank ${rank}</code></p>`}
    </section>`;
}

/** @type {(props: JobProps) => Child} */
function figures({ job, session }) {
  const latest = lastAttempt(job);
  const end = job.endedAt ? `Ended ${time(job.endedAt, session)}` : hasEnded(job) ? "Ended" : "Not ended";
  return html`
    <div class="figures">
      <${Figure} label="Waited" value=${waited(job)}>Submitted ${time(job.submittedAt, session)}<//>
      <${Figure} label="Ran" value=${ran(job)}>
        ${end}${job.attempts.length > 1 && `; ${job.attempts.some(({ copy }) => copy) ? "in" : "the sum of"} ${count(job.attempts.length, "attempt")}`}
      <//>
      <${Figure} label=${job.array ? "Tasks of each element" : "Tasks"} value=${width(job)}>
        In pool ${latest?.pool ?? job.spec.pool}${latest?.shape && `, on shape ${latest.shape}`}
      <//>
      <${Figure} label="Cost" value=${hasNoRecord(job) ? "–" : money(job.busyCost, session)}>
        ${hasNoRecord(job) ? "Any cost is in that of its array" : `For ${duration(job.busySeconds)} of workers' time`}
      <//>
    </div>`;
}

/** @type {(props: JobProps) => Child} */
function output(props) {
  const absence = whyNoOutput(props);
  return absence ? html`<${Empty}>${absence}<//>` : html`<${Output} key=${props.job.submittedAt} ...${props} />`;
}

/** @type {(props: JobProps) => string | null} */
function whyNoOutput({ job, session }) {
  if (job.archived) return "The history keeps no output.";
  if (!maySubmitTo(session, job.spec.queue)) return `Only submitters of queue ${job.spec.queue} may read it.`;
  if (job.array) return "Each element has its own. Choose one above.";
  return job.attempts.length === 0 ? `There is none${hasEnded(job) ? "" : " yet"}.` : null;
}
