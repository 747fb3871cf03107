// Links that work in JupyterLab, and that JupyterLite would lose.

import { SITE } from "./store.js";

const HEADING = location.hash; // before the app changes the address

// It opens a link to a notebook in a new tab, and forgets which heading that was to.
export function followLinksToHeadings(panel) {
  let heading = "";
  const openTab = window.open.bind(window);
  addEventListener("click", (event) => (heading = event.target.closest?.("a")?.hash ?? ""), true);
  window.open = (address, ...rest) => {
    const url = new URL(address ?? "", location);
    const isToANotebook = url.href.startsWith(SITE) && url.searchParams.get("path")?.endsWith(".ipynb");
    return openTab(isToANotebook ? `${SITE}notebooks/index.html${url.search}${heading}` : address, ...rest);
  };
  if (HEADING) panel.revealed.then(() => panel.setFragment(HEADING));
}

// It looks for a picture under its address, with any %20 left in.
export function findFilesWithSpaces(contents) {
  const get = contents.get.bind(contents);
  contents.get = (path, options) =>
    get(path, options).catch((error) => (/%[\dA-F]{2}/i.test(path) ? get(decodeURIComponent(path), options) : Promise.reject(error)));
}
