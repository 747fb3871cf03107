// Saves a document moments after each change, and reminds the student to download their work.

import { say } from "./bar.js";
import { SITE } from "./store.js";

const SAVE_MS = 250;
const REMIND_MS = 30 * 60 * 1000; // after the first change that is in no download
const WIDGET = "application/vnd.jupyter.widget-view+json";
const [CHANGED, DOWNLOADED, LAST_WORDS] = ["changed", "downloaded", "last words of "].map((name) => SITE + name);

// A widget is an error once its kernel has gone, so only its still is saved.
export function saveWithoutWidgets(contents) {
  const save = contents.save.bind(contents);
  contents.save = (path, model) => {
    for (const cell of model?.type === "notebook" ? (model.content?.cells ?? []) : []) {
      for (const output of cell.outputs ?? []) delete output.data?.[WIDGET];
      if (cell.outputs) cell.outputs = cell.outputs.filter((output) => !output.data || Object.keys(output.data).length);
    }
    return save(path, model);
  };
}

export class Saver {
  constructor(context, contents) {
    Object.assign(this, { context, contents, timer: 0, queue: Promise.resolve(), text: this.textOf(context.model) });
    context.model.contentChanged.connect(() => (this.timer ||= setTimeout(() => this.save(), SAVE_MS)));
    document.addEventListener("visibilitychange", () => (document.hidden ? this.save() : this.follow()));
    for (const event of ["focus", "storage"]) addEventListener(event, () => this.follow());
    if (!context.model.cells) return;
    addEventListener("pagehide", () => this.keepLastWords());
    this.takeLastWords();
  }

  // A save cannot finish while the page closes, but a write to localStorage can.
  keepLastWords() {
    const { model, path } = this.context;
    if (this.textOf(model) === this.text) return;
    const cells = model.sharedModel.cells.map(({ id, cell_type, source }) => ({ id, cell_type, source }));
    localStorage.setItem(LAST_WORDS + path, JSON.stringify({ time: Date.now(), cells }));
  }

  takeLastWords() {
    const { model, path, contentsModel } = this.context;
    const kept = JSON.parse(localStorage.getItem(LAST_WORDS + path));
    localStorage.removeItem(LAST_WORDS + path);
    if (!kept || kept.time < Date.parse(contentsModel.last_modified)) return;
    for (const [index, last] of kept.cells.entries()) {
      const cell = model.sharedModel.cells.find(({ id }) => id === last.id);
      if (!cell) model.sharedModel.insertCell(index, last);
      else if (cell.source !== last.source) cell.source = last.source;
    }
  }

  textOf(model) {
    return model.cells ? model.sharedModel.cells.map((cell) => cell.getSource()).join("") : model.toString();
  }

  inTurn(action) {
    return (this.queue = this.queue.then(action).catch(console.error));
  }

  save() {
    this.timer = clearTimeout(this.timer);
    return this.inTurn(async () => {
      if (!this.context.model.dirty) return;
      try {
        const saved = JSON.stringify(this.context.model.toJSON());
        const text = this.textOf(this.context.model);
        await this.context.save();
        // Jupyter calls it clean even if it was changed during the save.
        if (JSON.stringify(this.context.model.toJSON()) !== saved) this.context.model.dirty = true;
        this.noteSaved(text);
        say("trouble", "");
      } catch {
        say("trouble", "Your latest changes could not be saved in this browser. Use File ▸ Download to keep them.");
      }
    });
  }

  noteSaved(text) {
    if (text === this.text) return;
    this.text = text;
    localStorage.setItem(`${SITE}saved`, Date.now()); // which every other tab hears of
    if (localStorage.getItem(CHANGED)) return;
    localStorage.setItem(CHANGED, Date.now());
    navigator.storage?.persist?.();
  }

  // Show what is stored, if another tab or a correction has changed that.
  follow() {
    return this.inTurn(async () => {
      const { last_modified } = await this.contents.get(this.context.path, { content: false });
      if (last_modified === this.context.contentsModel.last_modified || this.context.model.dirty) return;
      await this.context.revert();
      this.text = this.textOf(this.context.model);
    });
  }
}

export function download(name, bytes) {
  const address = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  localStorage.removeItem(CHANGED);
  localStorage.setItem(DOWNLOADED, Date.now());
  remind();
}

export function remind() {
  const [changed, downloaded] = [CHANGED, DOWNLOADED].map((name) => Number(localStorage.getItem(name)));
  const when = new Date(downloaded).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const urgent = changed > 0 && Date.now() - changed > REMIND_MS;
  const risk = "Your work saves itself, but only in this browser, which may clear it.";
  const last = downloaded ? `Last downloaded ${when}.` : "Download it before you leave.";
  say("reminder", `${risk} ${urgent ? "You have work that is in no download. Download it now." : last}`, { urgent });
}
