// Starts Pyodide, in the kernel's worker. The other half is _orbitlab_base/browser.py.

import settings from "./settings.js";
import { BYTECODE, PYTHON, SITE, open, stored } from "./store.js";

const TICK_MS = 100;
const TICK_SIGNAL = 14;

// Python looks here for a signal every few instructions. With no threads, nothing else could interrupt it.
function ticker() {
  let due = 0;
  return {
    get 0() {
      const now = Date.now();
      if (now < due) return 0;
      due = now + TICK_MS;
      return TICK_SIGNAL;
    },
    set 0(_) {},
  };
}

async function start(options) {
  const download = fetch;
  globalThis.fetch = (address, ...rest) => (`${address}`.startsWith(PYTHON) ? stored(`${address}`) : download(address, ...rest));
  const indexURL = `${SITE}${settings.runtime}/`;
  const runtime = await import(`${indexURL}pyodide.mjs`);
  const pyodide = await runtime.loadPyodide({
    ...options,
    indexURL,
    lockFileURL: SITE + settings.lock,
    packages: settings.packages,
    env: { HOME: "/home/pyodide", COURSE_SITE: SITE },
  });
  const missing = settings.packages.filter((name) => !(name in pyodide.loadedPackages));
  if (missing.length) throw new Error(`These could not be loaded: ${missing}`);
  const bytecode = await (await open()).match(BYTECODE);
  if (bytecode) pyodide.unpackArchive(await bytecode.arrayBuffer(), "zip", { extractDir: "/" });
  pyodide.runPython(`
    import os, site, sys
    os.environ["PYTHONSTARTUP"] = site.getsitepackages()[0] + "/${settings.startup}"
    sys.path.remove("")  # until IPython has been imported, which puts it back
    sys.dont_write_bytecode = ${bytecode ? "True" : "False"}`);
  pyodide.setInterruptBuffer(ticker());
  return pyodide;
}

export function loadPyodide(options) {
  return start(options).catch((error) => {
    new BroadcastChannel(SITE).postMessage("failed"); // or the page would wait for ever
    throw error;
  });
}
