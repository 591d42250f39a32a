// @ts-check
// Prints the seconds that wgsl_reflect takes to look for races in block_scan.wgsl, without the start of Node.js.
const { readFileSync } = require("node:fs");
// The main file of the package does not load in Node.js.
const { detectRaces } = require("wgsl_reflect/wgsl_reflect.module.js");

/** @type {string} */
const code = readFileSync("block_scan.wgsl", "utf8");
/** @type {Uint32Array} */
const items = new Uint32Array(65536).fill(1);
/** @type {number} */
const start = performance.now();
/** @type {{races: unknown[], errors: string[]}} */
const { races, errors } = detectRaces(code, "main", [256, 1, 1], { 0: { 0: items } });
if (races.length > 0 || errors.length > 0 || items[65535] !== 256) {
  throw new Error(`the scan is wrong: ${races.length} races, last item ${items[65535]}, ${errors}`);
}
console.log((performance.now() - start) / 1000);
