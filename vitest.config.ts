import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const UNIT_TESTS = "test/unit/**/*.test.ts";
const TIMEOUTS = { testTimeout: 120_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    // Vitest would leave a core free, which halves the speed on two. Most tests wait for a program that they started.
    maxWorkers: availableParallelism() + 1,
    projects: [
      // These need only Node.
      { test: { name: "unit", include: [UNIT_TESTS], ...TIMEOUTS } },
      {
        test: {
          name: "system",
          include: ["test/**/*.test.ts"],
          exclude: [UNIT_TESTS],
          globalSetup: ["test/support/setup.ts"],
          ...TIMEOUTS,
        },
      },
    ],
  },
});
