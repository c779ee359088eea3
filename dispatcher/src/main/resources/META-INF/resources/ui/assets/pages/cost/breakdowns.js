import { choose, param } from "../../address.js";
import { gain, number } from "../../format.js";
import { html } from "../../html.js";
import { breakable, Card } from "../../parts.js";
import { Table } from "../../table.js";
import { percent, percentsOf, roundParts } from "./amounts.js";
import { Bar, Behind, KINDS } from "./parts.js";

/** The breakdowns whose rows are all shown. */
export const opened = () => param("open").split(",").filter(Boolean);

/** @type {Component<CostProps>} */
export const Breakdowns = ({ data, shown }) =>
  data.breakdowns
    .filter(({ by, shares }) => by !== "pool" || shares.length > 1)
    .map((breakdown) => html`<${Breakdown} key=${breakdown.by} breakdown=${breakdown} data=${data} shown=${shown} />`);

/**
 * The row of idle time and overhead stands in several tables, and must be the same in all.
 * @type {(shares: CostBreakdown["shares"], shown: ShownCosts) => number[]}
 */
function roundShares(shares, { digits, cost, busy, idle, overhead }) {
  const isIdle = shares.map(({ filter }) => filter?.part === "idle");
  const isSeparate = shares.every(({ parts }, index) => isIdle[index] || parts.idle + parts.overhead === 0);
  const exact = shares.map(({ parts }, index) => (isSeparate && isIdle[index] ? 0 : parts.cost));
  return isSeparate
    ? roundParts(exact, digits, busy).map((amount, index) => (isIdle[index] ? idle + overhead : amount))
    : roundParts(exact, digits, cost);
}

/** @type {Component<{breakdown: CostBreakdown, data: CostData, shown: ShownCosts}>} */
function Breakdown({ breakdown: { by, shares, isOpen, names }, data, shown }) {
  const title = by.replace(/^label:/, "");
  const exact = shares.map(({ parts }) => parts.cost);
  const rounded = roundShares(shares, shown);
  const costs = rounded.map(shown.format);
  const percents = percentsOf(exact, data.total.cost);
  const largest = Math.max(...exact);
  const toggle = () => choose({ open: (isOpen ? opened().filter((each) => each !== by) : [...opened(), by]).join() });
  const rows = shares.map(({ name, note, filter, parts, changePercent }, index) => ({
    key: JSON.stringify(filter ?? null),
    cells: [
      html`
        <div class="named">
          ${name === undefined ? html`<span class="soft">${breakable(note ?? "")}</span>` : breakable(name)}
          <${Bar} parts=${KINDS.map(([kind]) => [kind, parts[kind]])} whole=${largest || 1} />
        </div>
        ${parts.reserved > 0 && html`<small class="soft">${shown.format(Math.min(parts.reserved, rounded[index] ?? 0))} for unused reservations</small>`}`,
      filter ? html`<${Behind} filter=${filter} of=${name ?? note}>${costs[index]}<//>` : costs[index],
      percents[index],
      changePercent === undefined ? "–" : gain(changePercent),
    ],
  }));
  const change = data.previous?.changePercent;
  const total = ["Total", shown.format(shown.cost), percent(100), change === undefined ? "–" : gain(change)];
  const headings = [title, "#Cost", "#Share", ...(data.previous ? ["#Change"] : [])];
  const hasOthers = shares.some(({ filter }) => !filter);
  return html`
    <${Card} title="By ${title}" id="by-${by}">
      <${Table} headings=${headings} rows=${rows} total=${total} />
      <div class="controls">
        ${(isOpen || hasOthers) && html`<button type="button" aria-expanded=${isOpen} onClick=${toggle}>${isOpen ? "Show fewer" : `Show all ${number(names)}`}</button>`}
        ${isOpen && hasOthers && html`<span class="soft">The CSV export has the others.</span>`}
      </div>
    <//>`;
}
