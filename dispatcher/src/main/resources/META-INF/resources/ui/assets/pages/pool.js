import { Steps } from "../charts/steps.js";
import { money, number, resources } from "../format.js";
import { html } from "../html.js";
import { Card, Figure, Heading, Notice, PoolChoice, poolOf } from "../parts.js";
import { usePolling, whenLoaded } from "../polling.js";
import { Table } from "../table.js";
import { Machines } from "./pool/machines.js";
import { Reservations } from "./pool/reservations.js";
import { WaitingJobs } from "./pool/waiting.js";
import { Workers } from "./pool/workers.js";

/** @type {Page} */
export function PoolPage({ session }) {
  const name = poolOf(session);
  /** @type {Polled<PoolData>} */
  const polled = usePolling((get) => get(`/ui/data/pool/${encodeURIComponent(name)}`), 1, name);
  return html`
    <${Heading} title="Pool" tab="Pool ${name}"><${PoolChoice} session=${session} /><//>
    ${whenLoaded(polled, (data) => content(data, session))}`;
}

/** @type {(data: PoolData, session: Session) => Child} */
const content = (data, session) => html`
  ${notices(data)}
  ${figures(data, session)}
  ${charts(data, session)}
  ${shapes(data, session)}
  <${Reservations} data=${data} session=${session} />
  <${WaitingJobs} data=${data} session=${session} />
  <${Workers} data=${data} />
  ${data.pool.provider === "external" && html`<${Machines} pool=${data.pool.name} session=${session} />`}`;

/** @type {(data: PoolData) => Child} */
const notices = ({ pool: { drained, leaseFailure, providerFailure } }) =>
  [
    drained && "This pool is drained, and starts no gangs until it is resumed.",
    leaseFailure && `The pool leases no workers for now: ${leaseFailure}`,
    providerFailure && providerFailure !== leaseFailure && `The pool's provider is failing: ${providerFailure}`,
  ].map((text) => text && html`<${Notice}>${text}<//>`);

/** @type {(data: PoolData, session: Session) => Child} */
function figures({ pool }, session) {
  const cheapest = pool.shapes?.[0];
  const options = Object.entries(pool.options ?? {}).map(([name, value]) => `, ${name} ${value}`);
  return html`
    <div class="figures">
      <${Figure} label="Workers" value="${number(pool.readyWorkers)} ready">
        ${pool.leasingWorkers} starting; at most ${number(pool.maxWorkers)}
      <//>
      <${Figure} label="Jobs" value="${number(pool.runningJobs)} running">
        ${number(pool.queuedJobs)} queued, under ${pool.policy}${options.join("")}
      <//>
      <${Figure} label="Average load factor" value=${number(pool.averageLoadFactor, 2)}>
        ${pool.policy === "backfill" ? "Running tasks for each ready worker" : `The pool leases above ${number(pool.alfThreshold, 2)}`}
      <//>
      <${Figure} label="Price" value="${money((cheapest ?? pool).pricePerHour, session)} / h">
        ${cheapest ? `For ${cheapest.name}, the cheapest shape` : `For each worker${pool.machine ? `; they share ${resources(pool.machine)}` : ""}`}
      <//>
    </div>`;
}

/** @type {(data: PoolData, session: Session) => Child} */
function shapes({ pool }, session) {
  const rows = pool.shapes?.map((shape) => ({
    key: shape.name,
    cells: [
      shape.name,
      resources(shape.resources),
      number(shape.workers),
      number(shape.maxWorkers),
      money(shape.pricePerHour, session),
    ],
  }));
  const headings = ["Shape", "Each worker has", "#Workers", "#At most", "#Price / h"];
  return rows && html`<${Card} title="Shapes"><${Table} headings=${headings} rows=${rows} /><//>`;
}

/** @type {(data: PoolData, session: Session) => Child} */
function charts({ pool, history }, session) {
  const times = history.map(({ at }) => at / 1000);
  /** @type {Layer[]} */
  const workers = [
    { label: "Leased", shade: "idle", values: history.map(({ leased }) => leased) },
    { label: "Busy", shade: "busy", values: history.map(({ busy }) => busy) },
  ];
  /** @type {Layer[]} */
  const load = [
    { label: "Load factor", shade: "busy", line: "solid", values: history.map(({ loadFactor }) => loadFactor) },
  ];
  if (pool.policy !== "backfill") {
    load.push({ label: "Threshold", shade: "soft", line: "dashed", values: times.map(() => pool.alfThreshold) });
  }
  return html`
    <div class="columns">
      <${Card} title="Workers over time">
        <${Steps} id="workers" description="Leased and busy workers since this dispatcher took the lead" times=${times} layers=${workers} session=${session} />
      <//>
      <${Card} title="Load factor over time">
        <${Steps} id="load" description="The average load factor since this dispatcher took the lead" times=${times} layers=${load} session=${session} />
      <//>
    </div>`;
}
