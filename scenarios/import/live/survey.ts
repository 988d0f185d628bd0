/**
 * What passes have left of a partition that is too large to read, from the headers of a few batches. The share of
 * offsets that survive at a distance from the clean part's end is the slope of the curve of distinct keys there.
 */
import { greatest, pairs, sum } from "d3-array";
import type { Survivors } from "../sample/clean-part.js";
import type { Batch } from "./client.js";
import type { Log } from "./logs.js";

/** A survey takes about this many. */
export const PROBES = 90;
const CHECKS = 12;

/** Offsets from `from` up to `to`, and what is left of them. */
interface Piece {
  from: number;
  to: number;
  records: number;
  keys: number;
  bytes: number;
  /** The keys among these that were really seen. */
  seen: number;
}

interface Survey {
  cleanEnd: number;
  cleanBytes: number;
  /** By distance from that end, each with the share of its keys that were really seen. */
  survivors: (Survivors & { seenShare: number })[];
}

const lengthOf = ({ from, to }: Piece) => to - from;
const hasGap = (piece: Piece) => piece.records < lengthOf(piece);

/** Undefined if no offset is missing, or if `fetch` gives out too soon. */
export async function survey(log: Log, fetch: (offset: number) => Promise<Batch[]>): Promise<Survey | undefined> {
  const pieces: Piece[] = [];
  let probes = 0;
  /** Reads from an offset up to the next piece that is known. */
  async function probe(wanted: number): Promise<Piece | undefined> {
    const offset = Math.max(log.local, Math.floor(wanted));
    const known = pieces.find(({ from, to }) => from <= offset && offset < to);
    if (known) return known;
    const next = pieces.findIndex(({ from }) => from > offset);
    const place = next < 0 ? pieces.length : next;
    const [floor, ceiling] = [pieces[place - 1]?.to ?? log.local, pieces[place]?.from ?? log.latest];
    const fetched = await fetch(offset);
    probes++;
    if (fetched.length === 0) return undefined;
    const batches = fetched.filter(({ firstOffset }) => firstOffset < ceiling);
    const keys = sum(batches, ({ marker, records }) => (marker ? 0 : records));
    const piece = {
      from: Math.max(floor, Math.min(offset, fetched[0].firstOffset)),
      to: batches.length < fetched.length ? ceiling : Math.min(ceiling, batches[batches.length - 1].lastOffset + 1),
      records: sum(batches, ({ records }) => records),
      keys,
      seen: keys,
      bytes: sum(batches, ({ bytes }) => bytes),
    };
    pieces.splice(place, 0, piece);
    return piece;
  }

  // The oldest part may be a load that nothing has superseded, so gaps are looked for from the end.
  let clean: Piece | undefined;
  for (let back = 64; !clean; back *= 4) {
    const piece = await probe(log.latest - back);
    if (!piece || (!hasGap(piece) && piece.from <= log.local)) return undefined;
    if (hasGap(piece)) clean = piece;
  }
  // Such a load may have been taken for dirty, with the gaps after it passed over.
  for (let step = 1; step < CHECKS; step++) {
    const piece = await probe(log.latest - ((log.latest - clean.to) * step) / CHECKS);
    if (!piece) return undefined;
    if (!hasGap(piece)) continue;
    clean = piece;
    break;
  }
  const cleanTo = clean.to;
  let dirtyFrom = pieces.find(({ from }) => from >= cleanTo)?.from ?? log.latest;
  while (clean.to < dirtyFrom) {
    const piece = await probe((clean.to + dirtyFrom) / 2);
    if (!piece) return undefined;
    if (hasGap(piece)) clean = piece;
    else dirtyFrom = piece.from;
  }
  const cleanEnd = clean.to;
  // A first load lies near the start, and what survives of later writes near the end.
  const first = await probe(log.local);
  if (!first) return undefined;
  for (let on = 2 * lengthOf(first); log.local + on < cleanEnd; on *= 6)
    if (!(await probe(log.local + on))) return undefined;
  for (let back = 2 * lengthOf(clean); cleanEnd - back > log.local; back *= 3)
    if (!(await probe(cleanEnd - back))) return undefined;
  const cleanPieces = () => pieces.filter(({ to }) => to <= cleanEnd);
  while (probes < PROBES) {
    const widest = greatest(pairs(cleanPieces()), doubtBetween);
    if (!widest || doubtBetween(widest) === 0 || !(await probe((widest[0].to + widest[1].from) / 2))) break;
  }
  const all = [...cleanPieces(), ...pairs(cleanPieces(), between)].sort((one, other) => other.to - one.to);
  return { cleanEnd, cleanBytes: sum(all, ({ bytes }) => bytes), survivors: inStretches(all, cleanEnd) };
}

/** Roughly by how many keys the guess for what lies between two pieces may be off. */
function doubtBetween([one, other]: [Piece, Piece]): number {
  const [first, second] = [one, other].map((piece) => piece.keys / lengthOf(piece));
  return (other.from - one.to) * (Math.abs(first - second) + 0.1 * Math.max(first, second));
}

/** Survival falls away with distance, which the logarithmic mean follows better than a straight line. */
function between(one: Piece, other: Piece): Piece {
  const amount = (figure: "records" | "keys" | "bytes") => {
    const [first, second] = [one, other].map((piece) => piece[figure] / lengthOf(piece));
    const usual = first === second ? first : (first - second) / Math.log(first / second);
    return (other.from - one.to) * (usual || (first + second) / 2);
  };
  return {
    from: one.to,
    to: other.from,
    records: amount("records"),
    keys: amount("keys"),
    bytes: amount("bytes"),
    seen: 0,
  };
}

/** Each reaches at least twice as far back as the last. */
function inStretches(newestFirst: Piece[], end: number): Survey["survivors"] {
  const stretches: Survey["survivors"] = [];
  let [from, keys, seen] = [0, 0, 0];
  for (const piece of newestFirst) {
    [keys, seen] = [keys + piece.keys, seen + piece.seen];
    const to = end - piece.from;
    if ((to < 2 * from || seen === 0) && piece !== newestFirst.at(-1)) continue;
    stretches.push({ from, to, keys, seenShare: keys > 0 ? Math.max(1, seen) / Math.max(1, keys) : 1 });
    [from, keys, seen] = [to, 0, 0];
  }
  return stretches;
}
