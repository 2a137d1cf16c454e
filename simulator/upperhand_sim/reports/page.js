// Draws the report's two plots from `summaries`, the objects that --json prints.

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b4fc9", "#8c564b"];
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const format = (value) => (value == null ? "" : compact.format(value));
const { times, lai_robbins, even_split } = summaries[0].curve;

// The legend gives the figures under the pointer, or else those at the horizon.
const legendValue = (chart, value, position, pointedAt) =>
  format(pointedAt == null ? chart.data[position].at(-1) : value);

function plot(id, top, closeUp) {
  const data = [times];
  const series = [{ label: "T", value: legendValue }];
  const bands = [];
  const add = (values, options) => {
    data.push(values);
    series.push({ width: 1.5, points: { show: false }, value: legendValue, ...options });
    return series.length - 1;
  };

  summaries.forEach(({ policy, curve }, position) => {
    const stroke = COLOURS[position % COLOURS.length];
    add(curve.mean, { label: policy, stroke, width: 2.5 });
    const edge = { stroke: "transparent", class: "unlisted" };
    bands.push({ series: [add(curve.high, edge), add(curve.low, edge)], fill: `${stroke}30` });
    if (closeUp) add(curve.p95, { label: `${policy}, 95th pct`, stroke, dash: [2, 4] });
  });
  const shown = summaries.filter(({ bound }) => bound <= top);
  const bounds = new Map(shown.map(({ bound_name, curve }) => [bound_name, curve.bound]));
  [...bounds].forEach(([label, values], position) =>
    add(values, { label, stroke: "#1c2330", width: 2, dash: position ? [6 * position, 4] : [] }),
  );
  if (lai_robbins) add(lai_robbins, { label: "Lai-Robbins", stroke: "#5b6475", dash: [10, 6] });
  add(even_split, { label: "even split", stroke: "#a9b0bd" });

  // The close-up leaves out the early decisions, where every line lies on the axis.
  const rises = times[even_split.findIndex((regret) => regret > top / 100)] ?? 1;
  const start = closeUp ? 10 ** Math.floor(Math.log10(Math.min(rises, times.at(-1) / 10))) : 1;
  const marker = (_, position) => {
    const [length] = series[position].dash ?? [];
    return length > 2 ? "dashed" : length ? "dotted" : "solid";
  };
  const element = document.getElementById(id);
  const size = () => ({ width: element.clientWidth, height: 380 });
  const values = (_, ticks) => ticks.map(format);
  const grid = { stroke: "#eef0f4", width: 1 };
  const options = {
    ...size(),
    series,
    bands,
    pxAlign: false,
    legend: { markers: { dash: marker } },
    scales: { x: { time: false, distr: 3, range: (_, min, max) => [Math.max(min, start), max] }, y: { range: [0, top || 1] } },
    axes: [{ label: "decisions, T", values, grid }, { label: "regret", values, grid }],
  };
  const chart = new uPlot(options, data, element);
  addEventListener("resize", () => chart.setSize(size()));
}

// A policy with linear regret would flatten the others, so it may leave the close-up at the top.
const learners = summaries.filter(({ verdict }) => verdict !== "violated");
const highest = (some, figure) => Math.max(...some.map(figure));
plot("whole", 1.15 * highest(summaries, (s) => Math.max(s.bound, Math.min(s.regret_mean, 1.5 * s.bound))), false);
plot("close", 1.1 * highest(learners.length ? learners : summaries, (s) => s.regret_p95), true);
