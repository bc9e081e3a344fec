import type { Definitions } from "../../../jinja/python/builtins.js";
import { currentMeter, fail, replaceEach, unsupported } from "../../../jinja/python/fuel.js";
import { asFloat } from "../../../jinja/python/numbers.js";
import { type PyValue, unmarked } from "../../../jinja/python/objects.js";
import { asText } from "../../../jinja/python/text.js";

const DAY = 86_400_000;
const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS = "January February March April May June July August September October November December".split(" ");
const WRITTEN_DATE = /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?Z?)?$/;

/** Python's `datetime` with no time zone. */
interface Moment {
  /** Its UTC fields are what a wall clock shows. */
  readonly clock: Date;
  readonly microsecond: number;
}

/** In the machine's time zone, as in Salt. */
function fromTimestamp(seconds: number): Moment {
  const microseconds = Math.round((seconds - Math.floor(seconds)) * 1e6);
  const instant = new Date((Math.floor(seconds) + Math.floor(microseconds / 1e6)) * 1000);
  const clock = new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000);
  return { clock, microsecond: microseconds % 1e6 };
}

function fromText(text: string): Moment {
  // Salt reads shorter runs of digits as dates, such as 20240131.
  if (/^\d{9,11}(?:\.\d+)?$/.test(text)) return fromTimestamp(Number(text));
  const [, year, month, day, hour = "00", minute = "00", second = "00"] =
    WRITTEN_DATE.exec(text) ?? unsupported("a date in this form", "give a timestamp, or 2024-01-31 23:59:00");
  return { clock: new Date(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`), microsecond: 0 };
}

function momentOf(written: PyValue): Moment {
  const value = unmarked(written);
  if (value !== null && value !== "now")
    return typeof value === "string" ? fromText(value) : fromTimestamp(asFloat(value));
  currentMeter().isVolatile = true;
  return fromTimestamp(Date.now() / 1000);
}

/** Counts from 0. */
function dayOfYear(clock: Date): number {
  const newYear = new Date(clock);
  newYear.setUTCMonth(0, 1);
  return (clock.getTime() - newYear.getTime()) / DAY;
}

function daysSinceMonday(clock: Date): number {
  return (clock.getUTCDay() + 6) % 7;
}

/** An ISO week belongs to the year of its Thursday. */
function thursdayOf(clock: Date): Date {
  return new Date(clock.getTime() + (3 - daysSinceMonday(clock)) * DAY);
}

function timestampOf(clock: Date): number {
  // With no Z at its end, a time is read as a local one.
  return new Date(clock.toISOString().slice(0, -1)).getTime() / 1000;
}

const NUMBERS: Readonly<Record<string, readonly [read: (clock: Date) => number, width: number, pad?: string]>> = {
  C: [(clock) => Math.floor(clock.getUTCFullYear() / 100), 2],
  d: [(clock) => clock.getUTCDate(), 2],
  e: [(clock) => clock.getUTCDate(), 2, " "],
  G: [(clock) => thursdayOf(clock).getUTCFullYear(), 1],
  g: [(clock) => thursdayOf(clock).getUTCFullYear() % 100, 2],
  H: [(clock) => clock.getUTCHours(), 2],
  I: [(clock) => clock.getUTCHours() % 12 || 12, 2],
  j: [(clock) => dayOfYear(clock) + 1, 3],
  k: [(clock) => clock.getUTCHours(), 2, " "],
  l: [(clock) => clock.getUTCHours() % 12 || 12, 2, " "],
  M: [(clock) => clock.getUTCMinutes(), 2],
  m: [(clock) => clock.getUTCMonth() + 1, 2],
  S: [(clock) => clock.getUTCSeconds(), 2],
  s: [timestampOf, 1],
  U: [(clock) => Math.floor((dayOfYear(clock) + 7 - clock.getUTCDay()) / 7), 2],
  u: [(clock) => daysSinceMonday(clock) + 1, 1],
  V: [(clock) => Math.floor(dayOfYear(thursdayOf(clock)) / 7) + 1, 2],
  W: [(clock) => Math.floor((dayOfYear(clock) + 7 - daysSinceMonday(clock)) / 7), 2],
  w: [(clock) => clock.getUTCDay(), 1],
  Y: [(clock) => clock.getUTCFullYear(), 1],
  y: [(clock) => clock.getUTCFullYear() % 100, 2],
};

/** Codes that stand for a format, in the C locale. A time with no zone prints nothing for one. */
const SHORTHANDS: Readonly<Record<string, string>> = {
  c: "%a %b %e %H:%M:%S %Y",
  D: "%m/%d/%y",
  F: "%Y-%m-%d",
  h: "%b",
  n: "\n",
  R: "%H:%M",
  r: "%I:%M:%S %p",
  T: "%H:%M:%S",
  t: "\t",
  X: "%H:%M:%S",
  x: "%m/%d/%y",
  Z: "",
  z: "",
};

function wordsOf({ clock, microsecond }: Moment): Readonly<Record<string, string>> {
  const weekday = WEEKDAYS[clock.getUTCDay()] ?? "";
  const month = MONTHS[clock.getUTCMonth()] ?? "";
  const half = clock.getUTCHours() < 12 ? "AM" : "PM";
  const f = String(microsecond).padStart(6, "0");
  return {
    A: weekday,
    a: weekday.slice(0, 3),
    B: month,
    b: month.slice(0, 3),
    f,
    P: half.toLowerCase(),
    p: half,
    "%": "%",
  };
}

function format(moment: Moment, pattern: string): string {
  const words = wordsOf(moment);
  return replaceEach(pattern, /%(-?)(.)/gs, ([, unpadded, code = ""]) => {
    const [read, width = 0, pad = "0"] = NUMBERS[code] ?? [];
    if (read !== undefined) return String(read(moment.clock)).padStart(unpadded ? 0 : width, pad);
    const shorthand = SHORTHANDS[code];
    if (shorthand !== undefined) return format(moment, shorthand);
    return words[code] ?? unsupported("a code of this date format", `the code is %${code}`);
  });
}

export const DATE_FILTERS: Definitions<PyValue> = {
  "strftime|date_format(format?)": (value, pattern = "%Y-%m-%d") => {
    const moment = momentOf(value);
    const year = moment.clock.getUTCFullYear();
    if (!(year >= 1 && year <= 9999)) fail("the date is invalid, or out of range");
    return format(moment, asText(pattern));
  },
};
