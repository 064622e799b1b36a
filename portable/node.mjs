// Runs the wasm build that is named on the command line, and exits with its status.
import { readFile } from "node:fs/promises";

const module = await WebAssembly.compile(await readFile(process.argv[2]));
// All that it imports is the browser's clock, which no result depends on.
const imports = {};
for (const { module: from, name } of WebAssembly.Module.imports(module)) {
  (imports[from] ??= {})[name] = () => 0;
}
const { exports } = await WebAssembly.instantiate(module, imports);
const status = exports.main(0, 0);
console.log(status === 0 ? "the hashes are the pinned ones" : `these lines differ, as bits: ${status}`);
process.exit(status);
