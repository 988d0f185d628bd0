import { range } from "d3-array";

/** Node 20 keeps deoptimising d3's `group` when it is called for each of thousands of topics. */
export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export function byPartition<Item extends { partition: number }>(items: Item[], partitions: number): Item[][] {
  const groups = groupBy(items, ({ partition }) => partition);
  return range(partitions).map((partition) => groups.get(partition) ?? []);
}
