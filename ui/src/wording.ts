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

export function bytes(amount: number): string {
  if (amount >= 999.5e6) return `${(amount / 1e9).toFixed(1)} GB`;
  if (amount >= 999.5e3) return `${Math.round(amount / 1e6)} MB`;
  return `${Math.round(amount / 1e3)} kB`;
}

export function moment(timestamp: string): string {
  return new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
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
