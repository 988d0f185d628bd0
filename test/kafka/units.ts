/** Kafka's side reads units for itself, so that a misreading in the product cannot cancel out of a comparison. */
const reader = (units: Record<string, number>) => (value) => {
  if (typeof value === "number") return value;
  const [, amount, unit] = /^(-?[\d.]+)(\w+)$/.exec(value) ?? [];
  if (!(unit in units)) throw new Error(`The driver does not know the unit of ${value}`);
  return Math.round(Number(amount) * units[unit]);
};

export const ms = reader({ ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 });
export const bytes = reader({ B: 1, KB: 1e3, MB: 1e6, GB: 1e9, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 });

export function share(value: number | string = 0): number {
  return typeof value === "number" ? value : Number.parseFloat(value) / 100;
}

/** Settings in Kafka's own units. */
export function plainConfig(config = {}) {
  const plain = (name, value) =>
    name.endsWith(".ms") ? ms(value) : /\.(bytes|size)$/.test(name) ? bytes(value) : value;
  return Object.fromEntries(Object.entries(config).map(([name, value]) => [name, plain(name, value)]));
}
