/** How numbers, sizes and times are written on every screen. */

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString("en-GB")} ${amount === 1 ? one : many}`;
}

/** Rounding never claims a perfect or a zero share that is not one. */
export function percent(share: number): string {
  const rounded = Math.round(share * 100);
  if (rounded === 100 && share < 1) return ">99%";
  if (rounded === 0 && share > 0) return "<1%";
  return `${rounded}%`;
}

export function range([low, high]: [number, number]): string {
  return `${percent(low)} to ${percent(high)}`;
}

/** A difference between two shares, in percentage points with its sign. */
export function points(difference: number): string {
  return (difference * 100).toLocaleString("en-GB", { minimumFractionDigits: 1, maximumFractionDigits: 1, signDisplay: "exceptZero" });
}

export function bytes(amount: number): string {
  if (amount >= 999.5e6) return `${(amount / 1e9).toFixed(1)} GB`;
  if (amount >= 999.5e3) return `${Math.round(amount / 1e6)} MB`;
  return amount >= 1000 ? `${Math.round(amount / 1e3)} kB` : count(amount, "byte");
}

/** Rounding never shows something that costs money as free. */
export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.00005) return "<$0.0001";
  return `$${amount.toLocaleString("en-GB", { minimumFractionDigits: 2, maximumFractionDigits: amount < 0.01 ? 4 : 2 })}`;
}

/** A typed amount. A comma could mark decimals or thousands, so it is not guessed at. */
export function readAmount(typed: string): number | undefined {
  return /^(\d{1,15}(\.\d*)?|\.\d+)$/.test(typed.trim()) ? Number(typed) : undefined;
}

/** An estimate of time, no finer than it deserves. */
export function roughly(seconds: number): string {
  if (seconds < 60) return "Under a minute";
  return seconds < 5400 ? `About ${Math.round(seconds / 60)} min` : `About ${(seconds / 3600).toFixed(1)} h`;
}

/** Making one takes far longer than using it. */
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function moment(timestamp: string): string {
  const date = new Date(timestamp);
  // A run that came in a file may hold anything here.
  return Number.isNaN(date.getTime()) ? timestamp : MOMENT.format(date);
}

/** A run's times are stored to the second. */
export function elapsed(from: string, to: string): string {
  const milliseconds = Date.parse(to) - Date.parse(from);
  return milliseconds < 60_000 ? `${Math.max(Math.round(milliseconds / 1000), 1)} s` : duration(milliseconds);
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
