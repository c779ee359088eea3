import { address, choose, linkTo, linkWith, param } from "../../address.js";
import { number } from "../../format.js";
import { html } from "../../html.js";
import { breakable, Card, Choice, Empty, Heading } from "../../parts.js";
import { chosenPeriod, PeriodPicker, periodName, periodQuery } from "../../period.js";
import { usePolling, whenLoaded } from "../../polling.js";
import { Table } from "../../table.js";
import { digitsFor, moneyWith, roundParts, sum } from "./amounts.js";
import { rangeName } from "./figures.js";
import { JobCostTable } from "./job-costs.js";
import { KINDS } from "./parts.js";

const PAGE_SIZE = 50;
const FILTERS = ["pool", "shape", "queue", "user", "label", "unlabelled"];

/** @type {Record<string, {name: string, title: string, explanation?: string}>} */
const PARTS = {
  busy: { name: "All their time", title: "Jobs" },
  failed: {
    name: "Failed attempts",
    title: "Jobs with failed attempts",
    explanation:
      "The cost of the attempts that failed, reached a time limit or lost a worker, even if a later attempt succeeded.",
  },
  preempted: {
    name: "Preempted attempts",
    title: "Jobs that were preempted",
    explanation:
      "The cost of the attempts that were stopped to make room for other jobs. A job that resumes from a checkpoint has lost less than this.",
  },
  unused: {
    name: "Unused resources",
    title: "Jobs that asked for more than they used",
    explanation:
      "The part of each successful attempt's cost that it asked for but did not use, judged by the resource that it used most. A job's page shows what it used.",
  },
  idle: { name: "Idle and overhead", title: "Jobs that used these pools" },
};

/** @type {Page} */
export function JobsBehindPage({ session }) {
  const part = param("part", "busy");
  const skip = Number(param("skip")) || 0;
  const filters = FILTERS.filter((name) => address().params.has(name));
  const bounds = param("since") ? { from: param("since"), to: param("until") } : periodQuery();
  const query = {
    ...bounds,
    ...Object.fromEntries(filters.map((name) => [name, param(name)])),
    part: part === "idle" ? "busy" : part,
    idle: param("idle", "separate"),
    offset: String(skip),
    limit: String(PAGE_SIZE),
  };
  /** @type {Polled<JobCostList>} */
  const polled = usePolling((get) => get("/api/v1/report/jobs", query), 10);
  const options = Object.entries(PARTS).map(([key, { name }]) => [key, name]);
  return html`
    <${Heading} title="Jobs behind the cost">
      <${PeriodPicker} session=${session} />
      <${Choice} name="part" label="Cost of" options=${options} value=${part} onChoose=${(/** @type {string} */ chosen) => choose({ part: chosen, skip: "" })} />
    <//>
    <div class="controls">
      <a href=${linkTo("/cost", { idle: param("idle") })}>← All costs</a>
      ${filters.map((name) => html`<${Filter} key=${name} text="${name === "unlabelled" ? "without label" : name} ${param(name)}" without=${{ [name]: "" }} />`)}
      ${param("since") && polled.data && html`<${Filter} text=${rangeName(polled.data.from, polled.data.to, session)} without=${{ since: "", until: "" }} />`}
    </div>
    ${whenLoaded(polled, (jobs) => content(jobs, part, skip, session))}`;
}

/** @type {Component<{text: string, without: Record<string, string>}>} */
const Filter = ({ text, without }) => html`
  <a class="filter" href=${linkWith({ ...without, skip: "" })} aria-label="${text}: remove this filter">
    ${text} <span aria-hidden="true">✕</span>
  </a>`;

/** @type {(jobs: JobCostList, part: string, skip: number, session: Session) => Child} */
function content(jobs, part, skip, session) {
  const { title = "", explanation = "" } = PARTS[part] ?? {};
  const pools = jobs.pools ?? [];
  const when = param("since") ? rangeName(jobs.from, jobs.to, session) : periodName(chosenPeriod());
  const hasIdle = pools.some(({ idle, overhead }) => idle + overhead > 0);
  const end = skip + jobs.items.length;
  /** @type {(label: string, to: number) => Child} */
  const pageLink = (label, to) => html`<a href=${linkWith({ skip: to > 0 ? String(to) : "" })}>${label}</a>`;
  return html`
    ${(part === "idle" || (part === "busy" && hasIdle)) && html`<${Bill} pools=${pools} when=${when} isExplained=${part === "idle"} session=${session} />`}
    <${Card} title="${title}: ${when}" id="job-costs">
      ${explanation && html`<p class="soft">${explanation}</p>`}
      ${jobs.count === 0 ? html`<${Empty}>No job has such a cost in this period.<//>` : html`<${JobCostTable} jobs=${jobs} session=${session} ...${part === "busy" || part === "idle" ? billedBusy(jobs) : {}} />`}
      <div class="controls">
        ${skip > 0 && pageLink("← More expensive jobs", skip - PAGE_SIZE)}
        ${jobs.items.length > 0 && jobs.count > PAGE_SIZE && html`<span class="soft">${number(skip + 1)}–${number(end)} of ${number(jobs.count)}</span>`}
        ${end < jobs.count && pageLink("Cheaper jobs →", end)}
      </div>
    <//>`;
}

/** @type {(pools: PoolCost[]) => {exact: number[], digits: number, totals: number[]}} */
function roundedBill(pools) {
  const exact = KINDS.map(([kind]) => sum(pools.map((pool) => pool[kind])));
  const digits = digitsFor(sum(exact));
  return { exact, digits, totals: roundParts(exact, digits) };
}

/**
 * Jobs that make up the bill's busy cost are rounded as that is, so that the two totals agree.
 * @type {(jobs: JobCostList) => {total?: number, digits?: number}}
 */
function billedBusy({ pools = [], cost }) {
  const { exact, digits, totals } = roundedBill(pools);
  return Math.abs((exact[0] ?? 0) - cost) < 1e-6 ? { total: totals[0], digits } : {};
}

/** @type {Component<{pools: PoolCost[], when: string, isExplained: boolean, session: Session}>} */
function Bill({ pools, when, isExplained, session }) {
  const { digits, totals } = roundedBill(pools);
  const format = moneyWith(digits, session);
  const columns = KINDS.map(([kind], index) =>
    roundParts(
      pools.map((pool) => pool[kind]),
      digits,
      totals[index],
    ),
  );
  const rows = pools.map(({ pool }, index) => {
    const amounts = columns.map((column) => column[index] ?? 0);
    const name = html`<a href=${linkWith({ pool, skip: "" })}>${breakable(pool)}</a>`;
    return { key: pool, cells: [name, ...[...amounts, sum(amounts)].map(format)] };
  });
  const total = ["Total", ...[...totals, sum(totals)].map(format)];
  const advice = linkTo("/efficiency", { pool: param("pool") || (pools.length === 1 ? (pools[0]?.pool ?? "") : "") });
  return html`
    <${Card} title="${isExplained ? "Idle and overhead" : "The bill"}: ${when}" id="bill">
      ${isExplained ? html`<${IdleExplanation} advice=${advice} />` : html`<p class="soft">The jobs below make up the busy cost. <a href=${linkWith({ part: "idle" })}>Idle time and overhead</a> belong to no job.</p>`}
      <${Table} headings=${["Pool", "#Busy", "#Idle", "#Overhead", "#Total"]} rows=${rows} total=${total} />
    <//>`;
}

/** @type {Component<{advice: string}>} */
const IdleExplanation = ({ advice }) => html`
  <p>
    No job pays for this time. A worker is <b>idle</b> while it waits for the rest of a gang's workers, while its pool
    keeps it for the next job or for a queue's reservation, and while it is one of the pool's <code>minWorkers</code>.${" "}
    <b>Overhead</b> is the time in which workers start and stop, and what is billed to reach <code>minimumBilled</code>.
  </p>
  <p>
    Releasing workers sooner lowers the idle cost, but raises the overhead and the wait. <a href=${advice}>Efficiency</a>${" "}
    shows what other settings would have cost. Choose a pool to see the jobs that it was kept for.
  </p>`;
