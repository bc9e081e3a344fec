/** fast-check's settings. A longer run, or another seed, comes from the environment. */
export function seeded(runs: number) {
  return {
    numRuns: Number(process.env.PILLARCLASS_FUZZ_RUNS ?? runs),
    seed: Number(process.env.PILLARCLASS_FUZZ_SEED ?? 70022),
  };
}
