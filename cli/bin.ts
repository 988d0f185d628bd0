#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { BYTECODE, launch } from "./launch.js";

launch(readFileSync(BYTECODE));
