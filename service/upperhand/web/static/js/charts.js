// Traffic share and rate over time, drawn by uPlot.

import { fill, h } from "./dom.js";
import { moment, share, timeTick, unitsOf } from "./format.js";
import { chartData, stacked } from "./series.js";
import { armName, card } from "./widgets.js";

const HEIGHT = 200;
const darkMode = matchMedia("(prefers-color-scheme: dark)");

const themed = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

/** Only whole seconds are labelled, or labels would repeat. */
const timeLabels = (_plot, ticks, _axis, _space, step) =>
  ticks.map((time) => (Number.isInteger(time) ? timeTick(time, step) : ""));

function options(lines, { isStacked, tick }, width, onCursor) {
  const axis = {
    stroke: themed("muted"),
    font: `12px ${themed("sans")}`,
    grid: { stroke: themed("line"), width: 1 },
    ticks: { show: false },
  };
  const series = lines.map(({ colour }) => {
    const stroke = themed(`colour-${colour}`);
    // A value between two gaps has no line to show it.
    const alone = (plot, at) => (plot.data[at].at(-2) === null ? [plot.data[0].length - 1] : null);
    return isStacked
      ? { stroke, fill: stroke, width: 0, points: { show: false } }
      : { stroke, width: 2, points: { show: false, filter: alone, fill: stroke } };
  });
  return {
    width,
    height: HEIGHT,
    padding: [10, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: { y: isStacked ? { range: [0, 1] } : {} },
    axes: [
      { ...axis, grid: { show: false }, space: 84, size: 30, values: timeLabels },
      { ...axis, size: 52, values: (_, ticks) => ticks.map(tick) },
    ],
    series: [{}, ...(isStacked ? series.toReversed() : series)],
    hooks: { setCursor: [onCursor] },
  };
}

function chart(heading, signal) {
  const caption = h("small");
  const canvas = h("div", { class: "plot", role: "img", "aria-label": `${heading}. The latest values follow.` });
  const legend = h("ul", { class: "legend" });
  let plot, drawnAs, latest;

  function drawLegend() {
    const { times, lines, style } = latest;
    const pointed = times[plot?.cursor.idx] === undefined ? null : plot.cursor.idx;
    fill(caption, pointed === null ? style.caption : moment(times[pointed] * 1000));
    fill(legend, lines.map(({ label, colour, values }) =>
      h("li", { class: `swatched colour-${colour}` },
        armName(label), h("b", null, style.value(values.at(pointed ?? -1))))));
  }

  function draw(times, lines, style) {
    latest = { times, lines, style };
    // Stacked areas are painted from the tallest down, each over the one before.
    const data = [times, ...(style.isStacked ? stacked(lines).reverse() : lines.map((line) => line.values))];
    const look = JSON.stringify([lines.map((line) => line.colour), style.caption, darkMode.matches]);
    if (look === drawnAs) {
      plot.setData(data);
    } else {
      plot?.destroy();
      fill(canvas, lines.length === 0 && h("p", { class: "empty" }, "This chart starts with the first decision."));
      plot = lines.length ? new uPlot(options(lines, style, canvas.clientWidth, drawLegend), data, canvas) : null;
      drawnAs = plot && look;
    }
    drawLegend();
  }

  const resizing = new ResizeObserver(() => plot?.setSize({ width: canvas.clientWidth, height: HEIGHT }));
  resizing.observe(canvas);
  signal.addEventListener("abort", () => {
    resizing.disconnect();
    plot?.destroy();
  });
  return { node: card(heading, caption, canvas, legend), draw };
}

export function charts(experiment, colours, signal) {
  const traffic = chart("Traffic over time", signal);
  const rate = chart("Results over time", signal);

  function draw() {
    if (experiment.report === null) return;
    const { times = [], shares = [], rates = [] } = chartData(experiment.timeline, colours) ?? {};
    const units = unitsOf(experiment.report.reward);
    traffic.draw(times, shares, { isStacked: true, caption: "Share of decisions", tick: share, value: share });
    rate.draw(times, rates, { caption: `${units.meanLabel} so far`, tick: units.tick, value: units.mean });
  }

  darkMode.addEventListener("change", draw, { signal });
  return { node: h("div", { class: "halves" }, traffic.node, rate.node), draw };
}
