// Keeps one whole build for use offline. Every file but the page lies in a folder that is named after the build,
// so a page can only ever get the worker that was built with it.
declare const self: ServiceWorkerGlobalScope;
/** `cargo xtask seal` puts this in front of the bundle. */
declare const BUILD: { folder: string; files: string[] };

const prefix = `lockstep ${self.registration.scope} `;
const own = prefix + BUILD.folder;

async function dropOldBuilds(): Promise<void> {
  // The one before stays, for tabs that are still open.
  const others = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== own);
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)));
}

async function install(): Promise<void> {
  const cache = await caches.open(own);
  await cache.addAll([new Request("./", { cache: "reload" }), ...BUILD.files.map((file) => `${BUILD.folder}/${file}`)]);
  await self.skipWaiting();
}

async function answer(request: Request): Promise<Response> {
  if (request.mode !== "navigate") return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
  return fetch(request).catch(async () => (await caches.match("./", { cacheName: own, ignoreVary: true })) ?? Response.error());
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(dropOldBuilds().then(() => self.clients.claim())));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
