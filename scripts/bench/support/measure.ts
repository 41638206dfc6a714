// Timing helpers for the benchmarks.

/** The directory given with `--data`, which contains `sessions/` and `t2s/`. */
export const dataDirectory: string | undefined = process.argv[2] || undefined;

/** Returns the upper median of `values`, or NaN if there are none. */
export function computeMedian(values: number[]): number {
  return values.toSorted((left, right) => left - right)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/**
 * Returns the median milliseconds per call of each function in `candidates`. They alternate in each of `rounds` rounds,
 * so that all run under the same load. A round times `calls` calls, for functions that are too fast to time once.
 */
export function measureSideBySide<Name extends string>(
  candidates: Record<Name, () => unknown>,
  { rounds = 11, calls = 1 }: { rounds?: number; calls?: number } = {},
): Record<Name, number> {
  const series = Object.entries<() => unknown>(candidates).map(([name, run]) => ({ name, run, times: [] as number[] }));
  for (let round = 0; round <= rounds; round++) {
    for (const { run, times } of series) {
      const start = performance.now();
      for (let call = 0; call < calls; call++) run();
      // Round 0 is the warm-up.
      if (round > 0) times.push((performance.now() - start) / calls);
    }
  }
  return Object.fromEntries(series.map(({ name, times }) => [name, computeMedian(times)])) as Record<Name, number>;
}
