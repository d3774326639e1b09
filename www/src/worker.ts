// Starts workers. They share one compiled module, so what the browser has optimised for one is there for the next.
let compiled: Promise<WebAssembly.Module> | undefined;
const running = new Set<Worker>();

class CountedWorker extends Worker {
  override terminate(): void {
    running.delete(this);
    super.terminate();
  }
}

/** Whether there is a core for more than the page and its workers. */
export const hasCoreToSpare = (): boolean => running.size === 0 || running.size + 1 < navigator.hardwareConcurrency;

export function startWorker(): Worker {
  const worker = new CountedWorker(new URL("worker-loader.js", import.meta.url));
  running.add(worker);
  compiled ??= WebAssembly.compileStreaming(fetch(new URL("worker_bg.wasm", import.meta.url)));
  compiled.then(
    (module) => worker.postMessage(module),
    () => {
      compiled = undefined;
      worker.dispatchEvent(new Event("error"));
    },
  );
  return worker;
}
