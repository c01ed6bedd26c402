import { ArgumentError } from "../hcl/scope.js";

/** A moment as a clock in some zone shows it. */
export interface Timestamp {
  /** The clock's reading to the second, held in a Date's UTC fields. */
  readonly clock: Date;
  readonly nanoseconds: bigint;
  readonly offsetMinutes: number;
}

export const SECOND = 1_000_000_000n;
const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$/;

export function tryParseTimestamp(input: string): Timestamp | undefined {
  const [, reading, fraction = "", sign, hours = 0, minutes = 0] = RFC_3339.exec(input) ?? [];
  const clock = new Date(`${reading}Z`);
  // Date takes February 30 and 24:00 as the moments that they overflow into.
  if (reading === undefined || Number.isNaN(clock.getTime()) || !clock.toISOString().startsWith(reading))
    return undefined;
  const offsetMinutes = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  return { clock, nanoseconds: BigInt(fraction.slice(0, 9).padEnd(9, "0")), offsetMinutes };
}

export function parseTimestamp(input: string, index: number): Timestamp {
  const timestamp = tryParseTimestamp(input);
  if (timestamp) return timestamp;
  throw new ArgumentError(`"${input}" is not a valid RFC 3339 timestamp, such as "2031-04-05T06:07:08Z"`, index);
}

export function padded(n: number, width = 2): string {
  return (n < 0 ? "-" : "") + String(Math.abs(n)).padStart(width, "0");
}

export function formatOffset(offsetMinutes: number, separator: string): string {
  const size = Math.abs(offsetMinutes);
  return `${offsetMinutes < 0 ? "-" : "+"}${padded(Math.floor(size / 60))}${separator}${padded(size % 60)}`;
}

export function formatZone(offsetMinutes: number): string {
  return offsetMinutes === 0 ? "Z" : formatOffset(offsetMinutes, ":");
}

/** RFC 3339, to the second. */
export function formatTimestamp(clock: Date, offsetMinutes = 0): string {
  const afterYear = clock.toISOString().slice(-"-01-01T00:00:00.000Z".length, -".000Z".length);
  return padded(clock.getUTCFullYear(), 4) + afterYear + formatZone(offsetMinutes);
}
