import { h } from "./dom.js";
import { time } from "./format.js";

/** @type {(title: string, ...controls: Child[]) => HTMLElement} */
export const heading = (title, ...controls) =>
  h("div.heading", {}, h("h1", {}, title), h("div.controls", {}, ...controls));

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
export const card = (title, ...content) => h("section.card", {}, h("h2", {}, title), ...content);

/** @type {(label: string, value: string, note: string) => HTMLElement} */
export const figure = (label, value, note) =>
  h("div.card.figure", {}, h("h2", {}, label), h("strong", {}, value), h("p.soft", {}, note));

/** @type {(text: string) => HTMLElement} */
export const empty = (text) => h("p.empty", {}, text);

/** @type {(id: string, description: string) => HTMLElement} */
export const canvas = (id, description) =>
  h("div.chart", { id, role: "img", "aria-label": description, "data-filled": true });

/** @type {(id: string) => HTMLElement} */
export const jobLink = (id) => h("a", { href: `#/jobs/${encodeURIComponent(id)}` }, id);

/** @type {(state: string) => HTMLElement} */
export const badge = (state) => h(`span.badge.${state.toLowerCase()}`, {}, state.toLowerCase());

/**
 * A heading that starts with # is of a column of numbers.
 * @type {(headings: string[], rows: Child[][]) => HTMLElement}
 */
export function table(headings, rows) {
  /** @type {(column: number) => string} */
  const style = (column) => (headings[column]?.startsWith("#") ? ".number" : "");
  const head = headings.map((text, column) => h(`th${style(column)}`, { scope: "col" }, text.replace(/^#/, "")));
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell, column) => h(`td${style(column)}`, {}, cell)),
    ),
  );
  return h("div.scroll", {}, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

/** @type {(context: Context, name: string, label: string, options: [string, string][], chosen: string) => HTMLElement} */
export function choice(context, name, label, options, chosen) {
  /** @type {(event: Event) => void} */
  const onchange = (event) => context.choose({ [name]: /** @type {HTMLSelectElement} */ (event.target).value });
  const entries = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("label", {}, label, h("select", { name, onchange }, entries));
}

/** @type {(context: Context) => string} */
export const periodOf = (context) => context.params.get("period") ?? "month";

/** @type {(context: Context) => HTMLElement} */
export function periodChoice(context) {
  const today = new Date().toLocaleDateString("en-CA", { timeZone: context.session.timeZone });
  const [year = 0, month = 0] = today.split("-").map(Number);
  /** @type {[string, string][]} */
  const months = Array.from({ length: 13 }, (_, back) => {
    const middle = new Date(Date.UTC(year, month - 2 - back, 15));
    return [middle.toISOString().slice(0, 7), time(middle.getTime(), context.session, "MONTHS")];
  });
  /** @type {[string, string][]} */
  const recent = [
    ["hour", "Last hour"],
    ["today", "Today"],
    ["24h", "Last 24 hours"],
    ["7d", "Last 7 days"],
    ["30d", "Last 30 days"],
    ["month", "This month"],
    ["12m", "Last 12 months"],
  ];
  return choice(context, "period", "Period", [...recent, ...months], periodOf(context));
}

/** @type {(context: Context) => string} */
export const poolOf = (context) => context.params.get("pool") ?? context.session.pools[0] ?? "";

/** @type {(context: Context) => HTMLElement} */
export const poolChoice = (context) =>
  choice(
    context,
    "pool",
    "Pool",
    context.session.pools.map((pool) => [pool, pool]),
    poolOf(context),
  );
