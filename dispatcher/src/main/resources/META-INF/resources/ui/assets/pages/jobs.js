import { get } from "../api.js";
import { progress } from "../arrays.js";
import { h } from "../dom.js";
import { money, span, time, width } from "../format.js";
import { badge, choice, empty, heading, jobLink, table } from "../parts.js";

const STATES = ["Queued", "Running", "Succeeded", "Failed", "Cancelled"];

/** @type {Page} */
export async function jobsPage(context) {
  const { session, params } = context;
  /** @type {{items: Job[], next: string | null}} */
  const { items, next } = await get("/api/v1/jobs", { ...Object.fromEntries(params), limit: "50" });
  /** @type {(name: string, label: string, placeholder?: string) => HTMLElement} */
  const field = (name, label, placeholder = "Any") => {
    /** @type {(event: Event) => void} */
    const onchange = (event) => context.choose({ [name]: /** @type {HTMLInputElement} */ (event.target).value.trim() });
    return h("label", {}, label, h("input", { name, value: params.get(name) ?? "", placeholder, size: 12, onchange }));
  };
  /** @type {(name: string, label: string, values: string[]) => HTMLElement} */
  const filter = (name, label, values) =>
    choice(
      context,
      name,
      label,
      [["", "Any"], ...values.map((value) => /** @type {[string, string]} */ ([value, value]))],
      params.get(name) ?? "",
    );
  const rows = items.map((job) => [
    jobLink(job.id),
    job.spec.name,
    badge(job.state),
    job.array
      ? progress(job, job.array)
      : job.state !== "SUCCEEDED" && h("span.soft.why", { title: job.message }, job.message),
    job.spec.queue,
    job.user,
    width(job),
    time(job.submittedAt, session),
    span(job.startedAt, job.endedAt),
    money(job.busyCost, session),
  ]);
  return {
    title: "Jobs",
    everySeconds: 2,
    content: [
      heading(
        "Jobs",
        filter("state", "State", STATES),
        filter("pool", "Pool", session.pools),
        field("queue", "Queue"),
        field("user", "User"),
        field("name", "Name"),
        field("label", "Label", "key=value"),
      ),
      h(
        "section.card",
        {},
        rows.length === 0
          ? empty(params.size > 0 ? "No job matches." : "There is no job yet. Try: muster run -n 4 -- hostname")
          : table(["Job", "Name", "State", "Why", "Queue", "User", "#Tasks", "#Submitted", "#Ran", "#Cost"], rows),
        h(
          "div.controls",
          {},
          params.has("cursor") && h("button", { onclick: () => context.choose({}) }, "Newest"),
          next && h("button", { onclick: () => context.choose({ cursor: next }) }, "Older"),
        ),
      ),
    ],
  };
}
