const MEBIBYTE = 1024 * 1024;

/** Past any of these, the answer is `limit-exceeded`. */
export const LIMITS = {
  fileBytes: 8 * MEBIBYTE,
  nesting: 200,
  chain: 2000,
  templateSteps: 10_000_000,
  resultValues: 2_000_000,
  /** Each costs far more memory than a plain value, and a few lines can ask for billions. */
  mergedThroughReferences: 250_000,
  resultBytes: 64 * MEBIBYTE,
} as const;
