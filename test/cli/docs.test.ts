import fs from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "./streamfit.js";

const blocks = (page, language) =>
  [...fs.readFileSync(page, "utf8").matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\\n\`\`\``, "gs"))].map(
    (match) => match[1],
  );

test.each(blocks("docs/commands.md", "sh").flatMap((block) => block.split("\n")))("the manual's %s works", (line) => {
  expect(workspace().bash(line)).toMatchObject({ status: 0, stderr: "", stdout: expect.stringContaining("Reports") });
});

test("the library's page opens with a program that works", () => {
  const { folder, bash, list } = workspace();
  fs.writeFileSync(`${folder}/use.mjs`, blocks("docs/library.md", "js")[0]);
  const { stdout } = bash(
    `mkdir node_modules && ln -s '${process.cwd()}' node_modules/streamfit && "$0" use.mjs; rm node_modules/streamfit`,
  );
  expect(stdout).toMatch(/^missed\n\w+ kafka-configs.sh /);
  expect(list()).toContain("out/orders/report.html");
});
