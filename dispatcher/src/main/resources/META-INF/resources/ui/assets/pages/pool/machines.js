import { number, time } from "../../format.js";
import { html } from "../../html.js";
import { Card } from "../../parts.js";
import { usePolling } from "../../polling.js";
import { Table } from "../../table.js";

const MOST_ROWS = 200;

/** @type {(machine: Machine) => number} */
const outvoted = (machine) => machine.reputation?.outvoted ?? 0;

/** @type {Component<{ pool: string, session: Session }>} */
export function Machines({ pool, session }) {
  /** @type {Polled<{ items: Machine[] }>} */
  const { data } = usePolling((get) => get("/api/v1/machines"), 5, pool);
  const machines = (data?.items ?? [])
    .filter((machine) => machine.pool === pool)
    .sort((one, other) => outvoted(other) - outvoted(one));
  const rows = machines.slice(0, MOST_ROWS).map(({ name, workers, failures, reputation, restsUntil }) => ({
    key: name,
    cells: [
      name,
      restsUntil ? `Rests until ${time(restsUntil, session)}` : workers.length ? "Joined" : "Away",
      number(failures),
      number(reputation?.agreed ?? 0),
      number(reputation?.outvoted ?? 0),
      `${number(100 * (reputation?.checkRate ?? 1))}%`,
    ],
  }));
  const headings = ["Machine", "State", "#Failures", "#Agreed", "#Outvoted", "#Checked"];
  return (
    rows.length > 0 &&
    html`
      <${Card} title="Machines">
        <${Table} headings=${headings} rows=${rows} />
        ${machines.length > MOST_ROWS && html`<p class="soft">The most often outvoted of ${number(machines.length)}. <code>muster machines</code> lists all.</p>`}
      <//>`
  );
}
