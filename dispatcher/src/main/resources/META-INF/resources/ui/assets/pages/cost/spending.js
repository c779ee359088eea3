import { StackedBars } from "../../charts/bars.js";
import { duration, money, time } from "../../format.js";
import { html } from "../../html.js";
import { Card, Empty } from "../../parts.js";
import { Table } from "../../table.js";
import { roundParts, sum } from "./amounts.js";
import { Behind, KINDS } from "./parts.js";

/** @type {Component<CostProps>} */
export const Spending = ({ data, shown, session }) => html`
  <${Card} title="Spend over time" id="spending">
    ${data.total.cost === 0 ? html`<${Empty}>Nothing was spent in this period.<//>` : chart(data, shown, session)}
    ${data.total.reserved > 0 && html`<p class="soft">Of the idle cost, ${shown.format(Math.min(data.total.reserved, shown.idle))} is unused time of reservations, which their queues pay for.</p>`}
    ${data.unscheduledSeconds > 0 && html`<p class="soft">Workers waited ${duration(data.unscheduledSeconds)} for a machine, which cost nothing.</p>`}
  <//>`;

/** @type {(data: CostData, shown: ShownCosts, session: Session) => Child} */
function chart(data, shown, session) {
  const { format } = shown;
  const labels = data.steps.map((step) => time(step.from, session, data.step));
  const layers = KINDS.map(([shade, label]) => ({ label, shade, values: data.steps.map((step) => step.parts[shade]) }));
  // Each column is rounded to its total, and a row's total is that of its cells, so the table adds up both ways.
  const columns = layers.map(({ shade, values }) => roundParts(values, shown.digits, shown[shade]));
  const rows = data.steps.map(({ from, to }, index) => {
    const amounts = columns.map((column) => column[index] ?? 0);
    const cells = [...amounts, sum(amounts)].map((amount, column) => {
      const [kind, name = "Total"] = KINDS[column] ?? [];
      const filter = { since: from, until: to, part: kind && kind !== "busy" ? "idle" : "" };
      return amount === 0
        ? format(0)
        : html`<${Behind} filter=${filter} of="${name}, ${labels[index]}">${format(amount)}<//>`;
    });
    return { key: from, cells: [labels[index], ...cells] };
  });
  const total = ["Total", ...[shown.busy, shown.idle, shown.overhead, shown.cost].map(format)];
  return html`
    <p class="soft">
      <${Behind} filter=${{}} of="busy">${format(shown.busy)}<//> busy with jobs,${" "}
      <${Behind} filter=${{ part: "idle" }} of="idle">${format(shown.idle)}<//> idle, and${" "}
      <${Behind} filter=${{ part: "idle" }} of="overhead">${format(shown.overhead)}<//> overhead.
    </p>
    <${StackedBars} id="spend" description="Spend over time; the table below has the figures" labels=${labels} layers=${layers} format=${(/** @type {number} */ amount) => money(amount, session)} />
    <details>
      <summary>As a table</summary>
      <${Table} headings=${["From", "#Busy", "#Idle", "#Overhead", "#Total"]} rows=${rows} total=${total} />
    </details>`;
}
