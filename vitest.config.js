import { defineConfig } from "vitest/config";

const project = (name, test) => ({ test: { name, testTimeout: 120_000, ...test } });

export default defineConfig({
  test: {
    projects: [
      project("unit", { include: ["test/**/*.test.ts"], exclude: ["test/browser/**", "test/kafka/**"] }),
      project("browser", { include: ["test/browser/**/*.test.ts"] }),
      project("kafka", {
        include: ["test/kafka/**/*.test.ts"],
        testTimeout: 900_000,
        hookTimeout: 900_000,
        fileParallelism: false,
      }),
    ],
  },
});
