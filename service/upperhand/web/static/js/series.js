// Turning the timeline into what the charts draw.

const COLOURS = 8;
/** Shares from fewer decisions than this, and rates from fewer pulls, are mostly noise. */
const STEADY_DECISIONS = 100;
const STEADY_PULLS = 30;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const added = (these, those) => these.map((value, at) => value + those[at]);

/**
 * Gives the arms that are charted a colour number, in `colours`: those that the verdict names, then
 * the busiest. An arm keeps its colour for as long as it stays among them.
 */
export function assignColours(colours, { arms, control, winner, verdict }) {
  const busiest = arms.toSorted((a, b) => b.pulls - a.pulls).map((arm) => arm.name);
  const ranked = new Set([control, winner, verdict.leader, ...busiest].filter((name) => name !== null));
  const charted = new Set([...ranked].slice(0, COLOURS));
  for (const name of colours.keys()) {
    if (!charted.has(name)) colours.delete(name);
  }
  const free = [...Array(COLOURS).keys()].filter((colour) => ![...colours.values()].includes(colour));
  for (const { name } of arms) {
    if (charted.has(name) && !colours.has(name)) colours.set(name, free.shift());
  }
}

/** Neighbouring spans, joined until each has enough decisions. A short last one joins the one before. */
function steady(spans) {
  let left = sum(spans.map((span) => sum(span.pulls)));
  const least = Math.min(STEADY_DECISIONS, left / 8);
  const joined = [];
  for (const span of spans.filter(({ pulls }) => pulls.some(Boolean))) {
    const last = joined.at(-1);
    if (last && (sum(last.pulls) < least || left < least)) {
      last.end = span.end;
      last.pulls = added(last.pulls, span.pulls);
      last.reward_sums = added(last.reward_sums, span.reward_sums);
    } else {
      joined.push({ ...span });
    }
    left -= sum(span.pulls);
  }
  return joined;
}

function runningMeans(spans, column) {
  let pulls = 0;
  let rewards = 0;
  return spans.map((span, at) => {
    pulls += span.pulls[column];
    rewards += span.reward_sums[column];
    return pulls >= (at === spans.length - 1 ? 1 : STEADY_PULLS) ? rewards / pulls : null;
  });
}

/**
 * `times` are the first span's start and each span's end, in seconds. `shares` and `rates` are lines
 * with a `label`, a `colour` and a value for each time. Null if there has been no traffic.
 */
export function chartData(timeline, colours) {
  const spans = steady(timeline.spans);
  if (spans.length === 0) return null;
  const points = [spans[0], ...spans];
  const charted = timeline.arms
    .map((label, column) => ({ label, column, colour: colours.get(label) }))
    .filter(({ colour }) => colour !== undefined);
  const shares = charted.map((line) => ({
    ...line, values: points.map(({ pulls }) => pulls[line.column] / sum(pulls)),
  }));
  const others = timeline.arms.length - charted.length;
  if (others > 0) {
    const values = points.map((_, at) => Math.max(0, 1 - sum(shares.map((line) => line.values[at]))));
    shares.push({ label: `${others} more`, colour: "other", values });
  }
  const times = [spans[0].start, ...spans.map((span) => span.end)].map((time) => Date.parse(time) / 1000);
  // One batch of decisions has no duration, and still needs a width.
  times[0] = Math.min(times[0], times.at(-1) - 1);
  const rates = charted.map((line) => ({ ...line, values: [null, ...runningMeans(spans, line.column)] }));
  return { times, shares, rates };
}

/** Each line's values on top of those before it. */
export function stacked(lines) {
  let below;
  return lines.map(({ values }) => (below = below ? added(below, values) : values));
}
