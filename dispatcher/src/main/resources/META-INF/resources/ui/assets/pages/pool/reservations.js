import { money, number, time } from "../../format.js";
import { html } from "../../html.js";
import { Badge, Card, Notice } from "../../parts.js";
import { Table } from "../../table.js";

const HEADINGS = ["Reservation", "State", "For", "#Workers", "#Begins", "#Ends", "#Costs at most"];

/** @type {Component<{data: PoolData, session: Session}>} */
export function Reservations({ data: { reservations }, session }) {
  const rows = reservations.map((each) => ({
    key: each.id,
    cells: [
      html`${each.id}${each.every && html`<div class="soft">every ${each.every}</div>`}`,
      html`<${Badge} state=${each.state} />`,
      html`${each.queue ?? "Maintenance"}<div class="soft">by ${each.user}</div>`,
      html`${number(each.workers)} ${each.shape}${each.state === "ACTIVE" && html`<div class="soft">${useOf(each)}</div>`}`,
      time(each.startsAt, session),
      time(each.endsAt, session),
      each.queue ? `${money(each.maxCostPerWindow, session)}${each.every ? " each" : ""}` : "–",
    ],
  }));
  const problems = reservations.map(
    ({ id, problem }) => problem && html`<${Notice} key=${id}>${id} cannot be kept in full: ${problem}<//>`,
  );
  return (
    rows.length > 0 &&
    html`<${Card} id="reservations" title="Reservations">${problems}<${Table} headings=${HEADINGS} rows=${rows} /><//>`
  );
}

/** @type {(reservation: Reservation) => string} */
const useOf = ({ queue, readyWorkers, usedWorkers }) =>
  queue ? `${number(readyWorkers)} ready, ${number(usedWorkers)} used` : `${number(usedWorkers)} still busy`;
