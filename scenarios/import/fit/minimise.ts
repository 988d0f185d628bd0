/** The Nelder-Mead search for the lowest point of a function of a few numbers. */

const MOST_STEPS = 400;
/** In units of deviance, where 4 is a difference that matters. */
const TOLERANCE = 0.01;

export function minimise(cost: (point: number[]) => number, start: number[]): number[] {
  const vertex = (point: number[]) => ({ point, cost: cost(point) });
  const simplex = [start, ...start.map((value, axis) => start.with(axis, value + 0.3))].map(vertex);
  const last = start.length;
  for (let step = 0; ; step++) {
    simplex.sort((one, other) => one.cost - other.cost);
    const [best, worst] = [simplex[0], simplex[last]];
    if (step === MOST_STEPS || !(worst.cost - best.cost > TOLERANCE)) return best.point;
    const centre = start.map((_, axis) =>
      simplex.slice(0, last).reduce((sum, { point }) => sum + point[axis] / last, 0),
    );
    const reflected = vertex(between(centre, worst.point, -1));
    if (reflected.cost < best.cost) {
      const expanded = vertex(between(centre, worst.point, -2));
      simplex[last] = expanded.cost < reflected.cost ? expanded : reflected;
    } else if (reflected.cost < simplex[last - 1].cost) {
      simplex[last] = reflected;
    } else {
      const contracted = vertex(between(centre, worst.point, 0.5));
      if (contracted.cost < worst.cost) simplex[last] = contracted;
      else for (let at = 1; at <= last; at++) simplex[at] = vertex(between(best.point, simplex[at].point, 0.5));
    }
  }
}

function between(from: number[], to: number[], share: number): number[] {
  return from.map((value, axis) => value + share * (to[axis] - value));
}
