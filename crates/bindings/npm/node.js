// Node cannot fetch a file, so here the wasm is loaded on import. Calling the default export does no harm.
import { readFileSync } from "node:fs";
import { initSync } from "./lockstep.js";

initSync({ module: readFileSync(new URL("lockstep_bg.wasm", import.meta.url)) });

export * from "./lockstep.js";
export { default } from "./lockstep.js";
