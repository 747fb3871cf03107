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

export async function loadPyodide(options) {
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
  pyodide.runPython(`import os, site; os.environ["PYTHONSTARTUP"] = site.getsitepackages()[0] + "/${settings.startup}"`);
  pyodide.setInterruptBuffer(ticker());
  return pyodide;
}
