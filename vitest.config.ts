import { defineConfig } from "vitest/config";

const UNIT_TESTS = "test/unit/**/*.test.ts";
const TIMEOUTS = { testTimeout: 120_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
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
