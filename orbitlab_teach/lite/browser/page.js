// What each page of the browser edition does beyond JupyterLite.

import { bar, say } from "./bar.js";
import { errand, watchKernel } from "./kernel.js";
import { findFilesWithSpaces, followLinksToHeadings } from "./links.js";
import { Saver, remind, saveWithoutWidgets } from "./saving.js";
import settings from "./settings.js";
import { BYTECODE, SITE, fetchAll, open } from "./store.js";

const EDITION = `${SITE}edition`;
const NO_FILES = "The course cannot run here. It needs an https address, and in some browsers a window that is not private.";
const NO_PYTHON = "Python could not be started. Check your connection, and reload the page. Your work is saved.";
const GATHERING = "Gathering your work, once Python is free…";
const isNotebook = document.body.dataset.notebook === "notebooks";
const pythonFails = new Promise((_, reject) => (new BroadcastChannel(SITE).onmessage = reject));

async function until(look) {
  while (!look()) await new Promise((resolve) => setTimeout(resolve, 30));
  return look();
}

async function fetchPython() {
  await fetchAll((share) => say("loading", "Downloading Python, which is needed only once. You can read meanwhile.", { share }));
  say("loading", "Starting Python. You can read meanwhile, and a cell that you run will wait for it.");
}

// Returns whether it worked.
async function ask(panel, saver, doing, name, file) {
  say("errand", doing);
  await saver.save();
  const kernel = panel.sessionContext.session?.kernel;
  const noKernel = { remarks: ["Python is not running. Reload the page, and try again."], failed: true };
  const { remarks, failed } = kernel ? await errand(kernel, name, file) : noKernel;
  await saver.follow();
  say("errand", "");
  if (remarks.length) say("news", remarks.join(" "));
  return !failed;
}

// The notebook may be replaced, so nothing can be typed into it meanwhile.
async function askWithNotebookLocked(panel, ...rest) {
  panel.node.inert = true;
  const worked = await ask(panel, ...rest);
  panel.node.inert = false;
  return worked;
}

function offerButtons(panel, saver) {
  const [backUp, handIn, restore, file] = bar.querySelectorAll(".course-actions button, input");
  backUp.onclick = () => ask(panel, saver, GATHERING, "back up");
  handIn.onclick = () => {
    panel.context.model.dirty = true; // so that it is saved, since the zip is for the sheet that was saved last
    ask(panel, saver, GATHERING, "hand in");
  };
  restore.onclick = () => file.click();
  file.onchange = async () => {
    await askWithNotebookLocked(panel, saver, "Restoring your work, once Python is free…", "restore", file.files[0]);
    file.value = "";
  };
  backUp.hidden = handIn.hidden = restore.hidden = false;
}

// Once the first cells have had their turn.
async function keepBytecode(session) {
  if (await (await open()).match(BYTECODE)) return;
  await new Promise((resolve) => setTimeout(resolve, 3000));
  errand(session.session.kernel, "send bytecode");
}

async function runNotebook(app, panel, saver, fetching) {
  const isNewEdition = ![null, settings.edition].includes(localStorage.getItem(EDITION));
  panel.node.inert = isNewEdition;
  if (isNewEdition) say("stuck", "The course has been corrected. Wait a moment, while that reaches your copy.");
  else localStorage.setItem(EDITION, settings.edition);
  try {
    watchKernel(app, panel.sessionContext);
    await fetching;
    await Promise.race([pythonFails, until(() => panel.sessionContext.session?.kernel?.status === "idle")]);
    if (isNewEdition && (await ask(panel, saver, "Correcting…", "update"))) localStorage.setItem(EDITION, settings.edition);
  } finally {
    panel.node.inert = false;
    say("stuck", "");
  }
  await errand(panel.sessionContext.session.kernel, "warm up");
  offerButtons(panel, saver);
  keepBytecode(panel.sessionContext);
}

async function main() {
  if (!navigator.serviceWorker) return say("trouble", NO_FILES);
  // A forced reload shuts out the service worker, through which Python reaches the files.
  const isShutOut = !navigator.serviceWorker.controller && (await navigator.serviceWorker.getRegistration(SITE))?.active;
  if (isShutOut && performance.getEntriesByType("navigation")[0].type === "reload") return location.reload();

  const fetching = isNotebook && fetchPython();
  const app = await until(() => window.jupyterapp);
  saveWithoutWidgets(app.serviceManager.contents);
  findFilesWithSpaces(app.serviceManager.contents);
  setInterval(remind, 10_000);
  remind();
  if (document.body.dataset.notebook !== "tree") {
    const panel = await until(() => app.shell.currentWidget?.context && app.shell.currentWidget);
    await panel.context.ready;
    const saver = new Saver(panel.context, app.serviceManager.contents);
    if (isNotebook) followLinksToHeadings(panel);
    if (isNotebook) await runNotebook(app, panel, saver, fetching);
  }
  say("loading", "");
}

main().catch((error) => (console.error(error), say("trouble", NO_PYTHON)));
