/** @type {WeakMap<HTMLElement, {plot: uPlot, looks: string}>} */
const drawn = new WeakMap();

/** @type {(name: string) => string} */
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** @type {(format: (value: number) => string, more?: uPlot.Axis) => uPlot.Axis} */
const axis = (format, more) => ({
  stroke: colour("soft"),
  font: "12px system-ui, sans-serif",
  labelFont: "12px system-ui, sans-serif",
  grid: { stroke: colour("rule"), width: 1 },
  ticks: { show: false },
  values: (_, splits) => withoutCents(splits.map((value) => (value === null ? "" : format(value)))),
  size: 30,
  ...more,
});

/** @type {(labels: string[]) => string[]} */
const withoutCents = (labels) =>
  labels.every((label) => label.endsWith(".00")) ? labels.map((label) => label.slice(0, -3)) : labels;

/** @type {uPlot.Range.Function} */
const fromZero = (_, _least, most) => [0, most > 0 ? most * 1.08 : 1];

/** @type {(format: (value: number) => string) => uPlot.Series.Value} */
const shown = (format) => (_, value) => (value === null ? "" : format(value));

/**
 * A plot is made anew only if more than its data has changed, so that the pointer keeps its place.
 * @type {(id: string, identity: unknown, data: uPlot.AlignedData, options: Omit<uPlot.Options, "width">) => void}
 */
function draw(id, identity, data, options) {
  const element = document.getElementById(id);
  if (!element) return;
  const looks = JSON.stringify([identity, element.clientWidth, colour("ink")]);
  const before = drawn.get(element);
  if (before?.looks === looks) {
    before.plot.setData(data);
    return;
  }
  before?.plot.destroy();
  const cursor = { drag: { x: false, y: false }, points: { show: false }, y: false };
  drawn.set(element, { plot: new uPlot({ width: element.clientWidth, cursor, ...options }, data, element), looks });
}

/** @type {(id: string, labels: string[], layers: Layer[], format: (value: number) => string) => void} */
export function stackedBars(id, labels, layers, format) {
  // The tallest is drawn first, and each lower one over it.
  const tops = layers
    .map((_, layer) =>
      labels.map((_, bar) => layers.slice(0, layer + 1).reduce((sum, { values }) => sum + (values[bar] ?? 0), 0)),
    )
    .reverse();
  /** @type {(index: number) => string} */
  const labelOf = (index) => labels[index] ?? "";
  /** @type {uPlot.Series[]} */
  const series = [...layers].reverse().map(({ label, shade }) => ({
    label,
    fill: colour(shade),
    width: 0,
    paths: uPlot.paths.bars?.({ size: [0.72, 56] }),
    points: { show: false },
    value: (plot, top, layer, bar) => (bar === null ? "" : format(top - (plot.data[layer + 1]?.[bar] ?? 0))),
  }));
  draw(id, labels, [labels.map((_, index) => index), ...tops], {
    height: 250,
    scales: { x: { time: false, range: [-0.6, labels.length - 0.4] }, y: { range: fromZero } },
    axes: [
      axis(labelOf, { grid: { show: false }, incrs: [1, 2, 3, 5, 10, 15, 30], space: 72 }),
      axis(format, { size: 76 }),
    ],
    series: [{ label: "From", value: shown(labelOf) }, ...series],
  });
}

/** @type {(id: string, times: number[], layers: Layer[], formatTime: (millis: number) => string) => void} */
export function steps(id, times, layers, formatTime) {
  /** @type {(value: number) => string} */
  const plain = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
  /** @type {uPlot.Series[]} */
  const series = layers.map(({ label, shade, line }) => ({
    label,
    ...(line
      ? { stroke: colour(shade), width: 2, dash: line === "dashed" ? [6, 5] : [] }
      : { fill: colour(shade), width: 0 }),
    paths: uPlot.paths.stepped?.({ align: -1 }),
    points: { show: false },
    value: shown(plain),
  }));
  draw(id, null, [times, ...layers.map(({ values }) => values)], {
    height: 190,
    ms: 1,
    scales: { y: { range: fromZero } },
    axes: [axis(formatTime, { grid: { show: false }, space: 100 }), axis(plain, { size: 48 })],
    series: [{ label: "At", value: shown(formatTime) }, ...series],
  });
}

/**
 * Points that share a spot share a label.
 * @type {(id: string, dots: Dot[], x: Measure, y: Measure) => void}
 */
export function scatter(id, dots, x, y) {
  const sorted = [...dots].sort((one, other) => one.x - other.x);
  const kinds = [...new Map(dots.map((dot) => [dot.kind, dot.shade]))];
  /** @type {uPlot.Range.Function} */
  const around = (_, least, most) => {
    const margin = Math.max(0.16 * (most - least), 0.03 * most, 1e-9);
    return [Math.max(0, least - margin), most + margin];
  };
  /** @type {(plot: uPlot) => void} */
  const writeLabels = (plot) => {
    const unit = devicePixelRatio;
    Object.assign(plot.ctx, {
      font: `${12 * unit}px system-ui, sans-serif`,
      fillStyle: colour("ink"),
      textAlign: "center",
    });
    /** @type {{left: number, top: number, labels: Set<string>}[]} */
    const spots = [];
    for (const dot of dots) {
      const [left, top] = [plot.valToPos(dot.x, "x", true), plot.valToPos(dot.y, "y", true)];
      const spot = spots.find(
        (other) => Math.abs(other.left - left) < 30 * unit && Math.abs(other.top - top) < 14 * unit,
      );
      spot ? spot.labels.add(dot.label) : spots.push({ left, top, labels: new Set([dot.label]) });
    }
    for (const { left, top, labels } of spots) plot.ctx.fillText([...labels].join(", "), left, top - 16 * unit);
  };
  /** @type {uPlot.Series[]} */
  const series = kinds.map(([label, shade], index) => ({
    label,
    stroke: colour(shade),
    paths: () => null,
    points: { show: true, size: 16 - 4 * Math.min(index, 2), fill: colour(shade) },
  }));
  draw(
    id,
    dots,
    [sorted.map((dot) => dot.x), ...kinds.map(([kind]) => sorted.map((dot) => (dot.kind === kind ? dot.y : null)))],
    {
      height: 330,
      legend: { live: false },
      cursor: { show: false },
      scales: { x: { time: false, range: around }, y: { range: around } },
      axes: [
        axis(x.format, { label: x.label, space: 90, incrs: x.steps }),
        axis(y.format, { label: y.label, size: 76 }),
      ],
      series: [{}, ...series],
      hooks: { draw: [writeLabels] },
    },
  );
}
