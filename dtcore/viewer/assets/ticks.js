// Round places along an axis, each as [value, text]. Dates and times are in seconds.

const DAY = 86_400;
const CLOCK_STEPS = [1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, DAY];

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step) - first + 1, 20);
  return Array.from({ length }, (_, k) => (first + k) * step + 0);
}

/** With the digits that tell it from a number one `step` away. */
export function numberText(value, step) {
  const size = Math.abs(value);
  const digits = Math.min(Math.max(Math.floor(Math.log10(size || step)) - Math.floor(Math.log10(step)) + 1, 1), 17);
  const isFar = size && (size < 1e-5 || size >= 1e15);
  const notation = isFar ? "scientific" : step >= 1e4 ? "compact" : "standard";
  if (notation === "standard" && size < 1e4) return String(Number(value.toPrecision(digits))).replace("-", "−");
  return value.toLocaleString("en", { notation, maximumSignificantDigits: digits }).replaceAll("-", "−");
}

export function valueText(kind, value, step) {
  if (kind === "number" || (kind === "time" && step < 1 && Math.abs(value) < 60)) return numberText(value, step);
  if (kind === "date") return new Date(value * 1e3).toISOString().slice(0, step >= DAY ? 10 : step >= 60 ? 16 : 19).replace("T", " ");
  const clock = new Date(Math.round(Math.abs(value)) * 1e3);
  return `${value < 0 ? "−" : ""}${Math.floor(clock.getTime() / 3.6e6)}${clock.toISOString().slice(13, step >= 60 ? 16 : 19)}`;
}

export function ticksOf(kind, [low, high], most) {
  const least = high / most - low / most;
  if (kind === "date" && least > 14 * DAY) {
    const months = [1, 2, 3, 6].find((n) => n * 31 * DAY >= least) ?? 12 * Math.max(roundStep(least / 366 / DAY), 1);
    const month = (seconds) => 12 * new Date(seconds * 1e3).getUTCFullYear() + new Date(seconds * 1e3).getUTCMonth();
    return multiples(months, month(low) + 1, month(high)).map((n) => {
      const start = new Date(0).setUTCFullYear(Math.floor(n / 12), n % 12) / 1e3;
      return [start, valueText(kind, start, DAY).slice(0, months < 12 ? 7 : 4)];
    });
  }
  const isPlain = kind === "number" || (kind === "time" && high - low < 2);
  const step = isPlain ? roundStep(least) : CLOCK_STEPS.find((step) => step >= least) ?? DAY * roundStep(least / DAY);
  return multiples(step, low, high).map((value) => [value, valueText(kind, value, step)]);
}
