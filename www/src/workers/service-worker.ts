// Keeps one whole build for use offline. Every file but the page lies in a folder that is named after the build,
// so a page can only ever get the worker that was built with it.
declare const self: ServiceWorkerGlobalScope;
/** `cargo xtask seal` puts this in front of the bundle. */
declare const BUILD: { folder: string; files: string[] };

const prefix = `lockstep ${self.registration.scope} `;
const own = prefix + BUILD.folder;

/** A server that has not answered by then is taken to be down. */
const PATIENCE_MS = 3000;

const pageIn = (cacheName: string): Promise<Response | undefined> => caches.match("./", { cacheName, ignoreVary: true });

async function dropOldBuilds(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== own);
  const pages = await Promise.all(others.map(pageIn));
  // The last whole one stays, for tabs that are still open.
  const kept = others.filter((_, index) => pages[index]).pop();
  await Promise.all(others.filter((name) => name !== kept).map((name) => caches.delete(name)));
}

async function install(): Promise<void> {
  const cache = await caches.open(own);
  try {
    await cache.addAll([new Request("./", { cache: "reload" }), ...BUILD.files.map((file) => `${BUILD.folder}/${file}`)]);
  } catch (error) {
    if (!(await pageIn(own))) await caches.delete(own);
    throw error;
  }
  await self.skipWaiting();
}

async function answer(request: Request): Promise<Response> {
  if (request.mode !== "navigate") return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
  const [fresh, stored] = [fetch(request), await pageIn(own)];
  if (!stored) return fresh;
  const patience = new Promise<Response>((giveUp) => setTimeout(giveUp, PATIENCE_MS, stored));
  return Promise.race([fresh.then((response) => (response.status >= 500 ? stored : response), () => stored), patience]);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(dropOldBuilds().then(() => self.clients.claim())));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
