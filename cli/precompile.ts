/** A step of the build: runs the command, and keeps all that V8 compiled for it. */
import { writeFileSync } from "node:fs";
import { BYTECODE, launch } from "./launch.js";

const script = launch();
process.on("exit", () => writeFileSync(BYTECODE, script.createCachedData()));
