// Numbers and times as they are shown.

export const NONE = "–";

function formatter(options) {
  const { format } = new Intl.NumberFormat("en", options);
  return (value) => (value == null ? NONE : format(value).replace("-", "−"));
}

export const count = formatter({ maximumFractionDigits: 0 });
export const share = formatter({ style: "percent", maximumFractionDigits: 1 });
export const lift = formatter({ style: "percent", maximumFractionDigits: 1, signDisplay: "exceptZero" });

const percent = formatter({ style: "percent", minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const smallPercent = formatter({ style: "percent", maximumSignificantDigits: 2 });
const tickPercent = formatter({ style: "percent", maximumSignificantDigits: 4 });
const tickAmount = formatter({ notation: "compact", maximumSignificantDigits: 4 });
const cents = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const small = formatter({ maximumSignificantDigits: 3 });

function amount(value) {
  if (Math.abs(value) >= 1000) return count(value);
  return Math.abs(value) >= 1 ? cents(value) : small(value);
}

const CONVERSIONS = {
  mean: (value) => (value < 0.001 ? smallPercent(value) : percent(value)),
  total: (value) => (Math.abs(value) >= 10 ? count(value) : small(value)),
  tick: tickPercent,
  meanLabel: "Conversion rate",
  totalLabel: "conversions",
};
const AMOUNTS = {
  mean: amount,
  total: amount,
  tick: tickAmount,
  meanLabel: "Average reward",
  totalLabel: "in rewards",
};

/** Rewards from 0 to 1 are conversions. Any other range is in the user's own units. */
export const isConversion = (reward) => reward.min === 0 && reward.max === 1;
export const unitsOf = (reward) => (isConversion(reward) ? CONVERSIONS : AMOUNTS);

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const interval = ({ low, high }, show) => `${show(low)} to ${show(high)}`;

/** Whether a gain is surely up, surely down or neither, and its interval, whose null ends are unbounded. */
export function certainty({ low, high }) {
  const tone = low > 0 ? "up" : high < 0 ? "down" : "unsure";
  if (low !== null && high !== null) return { tone, range: interval({ low, high }, lift) };
  if (tone === "unsure") return { tone, range: "could be chance" };
  return { tone, range: tone === "up" ? `at least ${lift(low)}` : `at most ${lift(high)}` };
}

export const TIME_UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];

/** The largest unit that divides these seconds, as its name and length. */
export const unitFor = (seconds) => TIME_UNITS.find(([, length]) => seconds % length === 0);

export function duration(seconds) {
  const [unit, length] = unitFor(seconds);
  return plural(seconds / length, unit);
}

const dateFormatter = (options) => {
  const { format } = new Intl.DateTimeFormat(undefined, options);
  return (time) => format(new Date(time));
};
export const day = dateFormatter({ dateStyle: "medium" });
export const clock = dateFormatter({ timeStyle: "medium" });
export const moment = dateFormatter({ dateStyle: "medium", timeStyle: "medium" });

const dayTick = dateFormatter({ month: "short", day: "numeric" });
const minuteTick = dateFormatter({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const secondTick = dateFormatter({ timeStyle: "medium", hourCycle: "h23" });

/** A label on a time axis whose labels are `step` seconds apart. */
export function timeTick(seconds, step) {
  const time = seconds * 1000;
  if (step < 60) return secondTick(time);
  return step >= 86400 || minuteTick(time) === "00:00" ? dayTick(time) : minuteTick(time);
}
