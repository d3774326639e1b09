/** wasm-bindgen's loader. Trunk puts it beside the bundle. */
export default function start(): Promise<unknown>;
