// Keeps Python's files in the browser. The page starts to fetch them, and Python's worker finds them here.

import settings from "./settings.js";

export const SITE = new URL("../../", import.meta.url).href;
export const PYTHON = `${SITE}python/`;
export const BYTECODE = `${SITE}${settings.lock}.bytecode`; // made by python.js, and never on the site
const download = fetch.bind(globalThis); // python.js replaces fetch
export const open = () => caches.open(SITE);

export async function stored(address, onBytes = () => {}) {
  const cache = await open();
  return navigator.locks.request(address, async () => {
    const found = await cache.match(address);
    if (found) return found;
    const response = await download(address);
    if (!response.ok) throw new Error(`${address} gave ${response.status}.`);
    const counter = new TransformStream({
      transform(chunk, onward) {
        onBytes(chunk.length);
        onward.enqueue(chunk);
      },
    });
    const headers = { "Content-Type": address.endsWith(".wasm") ? "application/wasm" : "application/octet-stream" };
    const whole = new Response(await new Response(response.body.pipeThrough(counter)).blob(), { headers });
    await cache.put(address, whole.clone()).catch(console.warn); // with no room, it is fetched again next time
    return whole;
  });
}

export async function fetchAll(onShare) {
  const cache = await open();
  const wanted = [BYTECODE, ...[settings.lock, ...Object.keys(settings.sizes)].map((path) => SITE + path)];
  const kept = (await cache.keys()).map((request) => request.url);
  const isNewEdition = !kept.includes(SITE + settings.lock);
  if (isNewEdition) await Promise.all(kept.filter((each) => !wanted.includes(each)).map((each) => cache.delete(each)));
  const missing = Object.entries(settings.sizes).filter(([path]) => !kept.includes(SITE + path));
  const total = missing.reduce((sum, [, size]) => sum + size, 0);
  let done = 0;
  await Promise.all(missing.map(([path]) => stored(SITE + path, (bytes) => onShare((done += bytes) / total))));
}
