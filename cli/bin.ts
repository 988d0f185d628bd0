#!/usr/bin/env node
import { existsSync, readFileSync } from "node:fs";
import { BYTECODE, launch } from "./launch.js";

launch(existsSync(BYTECODE) ? readFileSync(BYTECODE) : undefined);
