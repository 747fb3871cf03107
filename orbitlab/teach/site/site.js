
// Plays recorded films with the player's own code, by standing in for its widget.

const packets = new Map();
globalThis.orbitlabFilms = {}; // each film's script calls the function that is left here under its name

function packetOf(name) {
  const fetchIt = (resolve, reject) => {
    orbitlabFilms[name] = (text) => resolve(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)));
    const onerror = () => (packets.delete(name), reject());
    document.head.append(Object.assign(document.createElement("script"), { src: `films/${name}.js`, onerror }));
  };
  if (!packets.has(name)) packets.set(name, new Promise(fetchIt));
  return packets.get(name);
}

class Recording {
  constructor(figure) {
    Object.assign(this, { figure, versions: 0, values: {}, listeners: {}, ...JSON.parse(figure.dataset.recorded) });
    this.inputs = [...figure.querySelectorAll(".stops :is(input, select)")];
    figure.addEventListener("input", ({ target }) => this.inputs.includes(target) && this.load());
    new ResizeObserver(() => this.load()).observe(figure);
  }

  get = (name) => this.values[name];
  on = (event, listener) => (this.listeners[event] = listener);
  send = () => {};

  // The film for the sliders as they stand, and for this width.
  chosen() {
    let index = 0;
    this.inputs.forEach((input, k) => {
      const { values } = this.choices[k];
      const stop = input.type === "checkbox" ? values.indexOf(input.checked) : Number(input.value);
      input.parentElement.querySelector("output")?.replaceChildren((input.ariaValueText = values[stop]));
      index = index * values.length + stop;
    });
    const { wide, narrow = wide } = this.films[index];
    return this.figure.clientWidth < 520 && !document.fullscreenElement ? narrow : wide;
  }

  async load() {
    const film = this.chosen();
    if (film === this.film) return;
    this.film = film;
    const picture = this.figure.querySelector(".picture");
    picture?.classList.add("stale");
    const first = await packetOf(film.file).catch(() => null);
    if (film !== this.film) return;
    const version = { ...film, id: ++this.versions, first, rewind: true, oldest: 0, newest: film.frames - 1, lead: 0 };
    this.values = first ? { version, note: film.note } : { ...this.values, note: "This film could not be loaded." };
    if (!first) this.film = null;
    if (picture) for (const name of first ? ["version", "note"] : ["note"]) this.listeners[`change:${name}`]();
    else if (first) this.show();
  }

  show() {
    const [widget, el] = [makeWidget(), document.createElement("div")];
    widget.initialize({ model: this });
    this.figure.prepend(el);
    this.figure.classList.add("playing");
    widget.render({ model: this, el });
  }
}

const inView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    inView.unobserve(target);
    new Recording(target);
  }
});
document.querySelectorAll("[data-recorded]").forEach((figure) => inView.observe(figure));
