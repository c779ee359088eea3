/**
 * Cents, or for a small amount enough digits to see it.
 * @type {(amount: number, session: Session) => string}
 */
export function money(amount, { currency }) {
  const size = Math.abs(amount);
  const digits = size === 0 || size >= 0.1 ? 2 : Math.min(8, 2 - Math.floor(Math.log10(size)));
  return amount.toLocaleString("en", {
    style: "currency",
    currency,
    minimumFractionDigits: 2,
    maximumFractionDigits: digits,
  });
}

/** @type {(seconds: number) => string} */
export function duration(seconds) {
  if (seconds > 0 && seconds < 1) return `${Math.round(1000 * seconds)} ms`;
  if (seconds < 120) return `${number(seconds, 1)} s`;
  if (seconds < 7200) return `${number(seconds / 60, 1)} min`;
  return seconds < 2 * 86_400 ? `${number(seconds / 3600, 1)} h` : `${number(seconds / 86_400, 1)} days`;
}

/** @type {(start: string | null, end: string | null) => string} */
export const span = (start, end) =>
  start ? duration(Math.max(0, (end ? Date.parse(end) : Date.now()) - Date.parse(start)) / 1000) : "–";

/** @type {(value: number, digits?: number) => string} */
export const number = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });

/** @type {(amount: number, noun: string) => string} */
export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @type {(part: number, whole: number) => string} */
export const share = (part, whole) => `${number(whole ? (100 * part) / whole : 0)}%`;

/** @type {(percent: number) => string} */
export const gain = (percent) =>
  `${percent.toLocaleString("en", { maximumFractionDigits: 1, minimumFractionDigits: 1, signDisplay: "exceptZero" })}%`;

/** @type {Record<string, Intl.DateTimeFormatOptions>} */
const STYLES = {
  SECONDS: { hour: "2-digit", minute: "2-digit", second: "2-digit" },
  MINUTES: { hour: "2-digit", minute: "2-digit" },
  HOURS: { hour: "2-digit", minute: "2-digit" },
  DAYS: { day: "numeric", month: "short" },
  MONTHS: { month: "short", year: "numeric" },
  FULL: { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", second: "2-digit" },
};

/**
 * In the service's time zone, in which its days and months begin.
 * @type {(instant: string | number, session: Session, style?: string) => string}
 */
export const time = (instant, { timeZone }, style = "FULL") =>
  new Date(instant).toLocaleString("en-GB", { timeZone, ...STYLES[style] });
