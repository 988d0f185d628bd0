// Bundles the command, the library, the worker and the report page into dist/. One file loads several times faster
// than the hundreds that the dependencies ship. `--clean` empties dist/ first.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";

if (process.argv.includes("--clean")) rmSync("dist", { recursive: true, force: true });

const common = { bundle: true, outdir: "dist", metafile: true, legalComments: "none", logLevel: "warning" };

// A page never applies operators' files or diagnoses bad YAML, and the code for those is larger than the simulator.
const leaveOut = {
  name: "leave-out",
  setup(bundle) {
    bundle.onResolve({ filter: /\/gate\/gate\.js$|^yaml$/ }, () => ({ path: "nothing", namespace: "left-out" }));
    bundle.onLoad({ filter: /./, namespace: "left-out" }, () => ({ contents: "module.exports = {}" }));
  },
};

// Only bad YAML needs the `yaml` package, and loading it would add a tenth to a small run.
const yamlOnDemand = {
  name: "yaml-on-demand",
  setup(bundle) {
    bundle.onResolve({ filter: /^yaml$/ }, ({ path, kind }) =>
      kind === "require-call" ? { path, external: true } : { path, namespace: "on-demand" },
    );
    bundle.onLoad({ filter: /./, namespace: "on-demand" }, () => ({
      contents: 'export const parseAllDocuments = (...args) => require("yaml").parseAllDocuments(...args);',
    }));
  },
};

const forNode = {
  ...common,
  platform: "node",
  target: "node20.19",
  format: "esm",
  minifyWhitespace: true,
  minifySyntax: true,
  // Every importer gets our version 4: later ones set up Intl when loaded, which takes longer than a small run.
  alias: { "string-width": "string-width" },
  plugins: [yamlOnDemand],
};

const bundles = await Promise.all([
  build({ ...forNode, entryPoints: { cli: "cli/bin.ts", precompile: "cli/precompile.ts" } }),
  // One function, since Node 20 can keep the bytecode of a script but not of a module. See cli/launch.ts.
  build({
    ...forNode,
    entryPoints: { command: "cli/main.ts" },
    format: "cjs",
    // Only a live import needs these, and they are as large as all the rest.
    external: ["kafka-ts", "node-forge"],
    define: { "import.meta.url": "bundleUrl", "import.meta.resolve": "undefined" },
    supported: { "dynamic-import": false },
    banner: { js: '(function(require,bundleUrl){"use strict";' },
    footer: { js: "})" },
  }),
  build({
    ...forNode,
    entryPoints: { index: "index.ts", worker: "host/worker.ts" },
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    // For the CommonJS dependencies, which require Node's own modules.
    banner: { js: 'import{createRequire as requireFrom}from"node:module";const require=requireFrom(import.meta.url);' },
  }),
  build({
    ...common,
    entryPoints: { "report-page": "reports/html/page/main.ts", "report-worker": "reports/html/what-if/worker.ts" },
    platform: "browser",
    target: "es2022",
    format: "iife",
    minify: true,
    plugins: [leaveOut],
  }),
]);

// What another Node compiled is of an earlier bundle.
for (const file of readdirSync("dist")) if (file.endsWith(".bytecode")) rmSync(path.join("dist", file));
const sample = ["run", "shrink-by-friday", "--workers", "1", "--out", "dist/sample"];
execFileSync(process.execPath, ["dist/precompile.js", ...sample]);
for (const used of ["dist/precompile.js", "dist/sample"]) rmSync(used, { recursive: true });

const { jsonSchema } = await import("./dist/index.js");
writeFileSync("dist/scenario.schema.json", `${JSON.stringify(jsonSchema(), null, 2)}\n`);

const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
writeFileSync("dist/LICENSES.txt", [...packages].sort().map(licenceOf).join("\n\n"));

function licenceOf(folder) {
  const read = (file) => readFileSync(path.join(folder, file), "utf8");
  const { name, version, license } = JSON.parse(read("package.json"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  // seedrandom has its licence at the end of its README.
  const texts = files.length > 0 ? files.map(read) : [/^#* *licen[cs]e.*/ims.exec(read("README.md"))[0]];
  return [`===== ${name} ${version} (${license}) =====`, ...texts].join("\n\n");
}
