import { call, get } from "../api.js";
import { describeArray, elementsCard } from "../arrays.js";
import { changeButton, changesCard, hasEnded, startOfRun, waited } from "../changes.js";
import { h } from "../dom.js";
import { duration, money, resources, span, time, width } from "../format.js";
import { showOutput } from "../output.js";
import { outputsCard } from "../outputs.js";
import { badge, card, choice, empty, figure, heading, jobLink, table } from "../parts.js";
import { usageCard } from "../usage.js";

/**
 * An argument as a shell would need it.
 * @type {(word: string) => string}
 */
const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @type {Page} */
export async function jobPage(context) {
  const { session, params } = context;
  const path = `/api/v1/jobs/${encodeURIComponent(context.subject)}`;
  /** @type {Job} */
  const job = await get(path);
  const { spec, attempts } = job;
  const mine = session.grants.some(
    ({ role, queues }) => role === "ADMIN" || queues.includes("*") || queues.includes(spec.queue),
  );
  const attempt = params.get("attempt") ?? String(attempts.length);
  const ranks = attempts[Number(attempt) - 1]?.tasks ?? spec.tasks;
  // An elastic job's attempt may lack the rank that was chosen for another.
  const rank = Number(params.get("rank")) < ranks ? (params.get("rank") ?? "") : "";
  const latest = attempts.at(-1);
  const execCommand = `muster exec ${job.id} --rank ${rank || 0}`;
  const cancel = () => confirm(`Cancel job ${job.id}?`) && context.act(call(`${path}/cancel`, { method: "POST" }));
  /** @type {(size: number, first: number) => [string, string][]} */
  const numbers = (size, first) =>
    Array.from({ length: size }, (_, index) => [String(first + index), String(first + index)]);
  const output = [
    h(
      "div.controls",
      {},
      choice(context, "rank", "Rank", [["", "All"], ...numbers(ranks, 0)], rank),
      choice(context, "attempt", "Attempt", numbers(attempts.length, 1), attempt),
    ),
    h("pre.output", { id: "output", tabindex: 0, "aria-label": "Output", "data-filled": true }),
  ];
  const attemptRows = attempts.map((each) => [
    each.number,
    time(each.startedAt, session),
    span(each.startedAt, each.endedAt),
    each.tasks,
    `${each.shape ? `${each.shape}: ` : ""}${each.workers.join(", ")}`,
    each.message ?? "running",
  ]);
  const savedFiles = mine && spec.outputs ? await outputsCard(job, path) : null;
  const elements = job.array ? await elementsCard(job.array, path, context) : null;
  return {
    title: `Job ${job.id}`,
    everySeconds: hasEnded(job) ? 10 : 1,
    content: [
      heading(
        job.id,
        mine && changeButton(job, path, context),
        mine && !hasEnded(job) && h("button.danger", { onclick: cancel }, "Cancel job"),
      ),
      h(
        "section.card",
        { id: "status" },
        h("p.advice", {}, badge(job.state), " ", job.message),
        h("p.soft", {}, `Reason: ${job.reason}`),
        mine && latest && !latest.endedAt && h("p.soft", {}, "Look inside: ", h("code", {}, execCommand)),
      ),
      h(
        "div.figures",
        {},
        figure("Waited", waited(job), `Submitted ${time(job.submittedAt, session)}`),
        figure(
          "Ran",
          span(startOfRun(job), job.endedAt),
          job.endedAt ? `Ended ${time(job.endedAt, session)}` : hasEnded(job) ? "Ended" : "Not ended",
        ),
        figure(
          job.array ? "Tasks of each element" : "Tasks",
          width(job),
          `In pool ${latest?.pool ?? spec.pool}${latest?.shape ? `, on shape ${latest.shape}` : ""}`,
        ),
        figure("Cost", money(job.busyCost, session), `For ${duration(job.busySeconds)} of workers' time`),
      ),
      h("div", {}, elements),
      h(
        job.array ? "div" : "div.columns",
        {},
        card("Job", details(job, session)),
        !job.array &&
          card(
            "Attempts",
            attempts.length === 0
              ? empty(hasEnded(job) ? "There are none on record." : "It has not started.")
              : table(["Attempt", "Started", "#Ran", "#Tasks", "Workers", "Outcome"], attemptRows),
          ),
      ),
      h("div", {}, changesCard(job, session)),
      h("div", {}, usageCard(job, session)),
      h("div", {}, savedFiles),
      card(
        "Output",
        !mine
          ? empty(`Only submitters of queue ${spec.queue} may read it.`)
          : attempts.length === 0
            ? empty(
                job.array
                  ? "Each element has its own. Choose one above."
                  : `There is none${hasEnded(job) ? "" : " yet"}.`,
              )
            : output,
      ),
    ],
    draw: () => showOutput("output", `${path}/logs?${new URLSearchParams({ rank, attempt, follow: "true" })}`),
  };
}

/** @type {(job: Job, session: Session) => HTMLElement} */
function details({ spec, user, expectedStartAt, dueAt, attempts, element }, session) {
  const facts = {
    Name: spec.name,
    Array: spec.array && describeArray(spec.array),
    Element: element && h("span", {}, `Index ${element.index} of `, jobLink(element.array)),
    Command: h("code", {}, Array.isArray(spec.command) ? spec.command.map(quoted).join(" ") : spec.command),
    Image: spec.image,
    "Each task needs": resources(spec.resources),
    Elastic: spec.minTasks && `From ${spec.minTasks} to ${spec.tasks} tasks`,
    "Processes per task": spec.processesPerTask && String(spec.processesPerTask),
    Mounts: spec.mounts?.join(", "),
    Upload: spec.upload && h("code", { title: spec.upload }, spec.upload.slice(0, 19)),
    Inputs: spec.inputs?.join(", "),
    Outputs: spec.outputs?.join(", "),
    Checkpoint: spec.checkpoint && "Carried between attempts",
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
    Priority: spec.priority && String(spec.priority),
    Preemptible: spec.preemptible && "Yes",
    Deadline: dueAt && time(dueAt, session),
    After: [...(spec.after ?? []), ...(spec.afterAny ?? [])].join(", "),
  };
  return h(
    "dl",
    {},
    Object.entries(facts).flatMap(([term, value]) => (value ? [h("dt", {}, term), h("dd", {}, value)] : [])),
  );
}
