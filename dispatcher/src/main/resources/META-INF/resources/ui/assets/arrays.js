import { get } from "./api.js";
import { h } from "./dom.js";
import { count, money, number, span } from "./format.js";
import { badge, choice, empty, jobLink, table } from "./parts.js";

const SHOWN = 20;
const MAX_LENGTH = 200;

/** @type {(keyof Tally)[]} */
const STATES = ["succeeded", "failed", "cancelled", "running", "queued"];

/** @type {(tally: Tally) => string} */
const describe = (tally) =>
  STATES.filter((state) => state === "succeeded" || tally[state] > 0)
    .map((state) => `${number(tally[state])}${state === "succeeded" ? ` of ${number(tally.size)}` : ""} ${state}`)
    .join(", ");

/**
 * The queued elements are the empty part. A few failures among many elements still show.
 * @type {(tally: Tally) => HTMLElement}
 */
const bar = (tally) =>
  h(
    "div.bar",
    { "aria-hidden": "true" },
    STATES.filter((state) => state !== "queued" && tally[state] > 0).map((state) =>
      h(`i.${state}`, { vars: { "--part": `max(3px, ${((100 * tally[state]) / tally.size).toFixed(2)}%)` } }),
    ),
  );

/**
 * For the list of jobs. An array that waits also says why.
 * @type {(job: Job, tally: Tally) => HTMLElement}
 */
export const progress = (job, tally) =>
  h(
    "div.progress",
    { title: job.message },
    bar(tally),
    h("div.soft", {}, describe(tally)),
    job.state === "QUEUED" && h("span.soft.why", {}, job.message),
  );

/** @type {(array: JobArray) => string} */
export function describeArray(array) {
  const [elements = "", limit] =
    typeof array === "string"
      ? array.split("%")
      : [
          `${count(array.parameters.length, "set")} of ${[...new Set(array.parameters.flatMap(Object.keys))].join(", ")}`,
          array.limit,
        ];
  const shortened = elements.length > MAX_LENGTH ? `${elements.slice(0, MAX_LENGTH)}…` : elements;
  return limit ? `${shortened}, at most ${limit} at once` : shortened;
}

/**
 * An array's tally, and one page of its elements.
 * @type {(tally: Tally, path: string, context: Context) => Promise<HTMLElement>}
 */
export async function elementsCard(tally, path, context) {
  const { params, session } = context;
  const state = params.get("state") ?? "";
  const cursor = params.get("cursor") ?? "";
  /** @type {{items: Job[], next: string | null}} */
  const { items, next } = await get(`${path}/elements`, { state, cursor, limit: String(SHOWN) });
  const rows = items.map((element) => [
    jobLink(element.id),
    badge(element.state),
    element.state !== "SUCCEEDED" && h("span.soft.why", { title: element.message }, element.message),
    element.attempts.length,
    span(element.startedAt, element.endedAt),
    money(element.busyCost, session),
  ]);
  /** @type {[string, string][]} */
  const states = STATES.map((each) => [each, each.charAt(0).toUpperCase() + each.slice(1)]);
  return h(
    "section.card",
    { id: "elements" },
    h("h2", {}, "Elements"),
    bar(tally),
    h("p", {}, describe(tally)),
    h(
      "div.controls",
      {},
      choice(context, "state", "State", [["", "Any"], ...states], state),
      cursor && h("button", { onclick: () => context.choose({}) }, "First"),
      next && h("button", { onclick: () => context.choose({ cursor: next }) }, "Next"),
    ),
    rows.length === 0
      ? empty("No element matches.")
      : table(["Element", "State", "Why", "#Attempts", "#Ran", "#Cost"], rows),
  );
}
