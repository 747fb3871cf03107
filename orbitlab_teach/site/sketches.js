
// A sketch on a page. There is no kernel to match the drawing, so the reader picks the nearest path.

const [START, TRUTH, FIRST_BELIEF] = [0, 1, 2]; // the order of its films: see recording.py

class SketchRecording extends Recording {
  constructor(figure) {
    super(figure);
    this.stage = START;
    this.form = figure.closest(".sketch").querySelector(".beliefs");
    this.form.onchange = ({ target }) => this.goOn(this.stroke, target.value);
    this.memory = `orbitlab ${location.pathname} ${this.form.textContent}`;
    const { stroke, belief } = JSON.parse(localStorage.getItem(this.memory)) ?? {};
    if (stroke) this.goOn(stroke, belief);
  }

  send = ({ stroke, redraw }) => {
    if (stroke || redraw) this.goOn(stroke);
  };

  stops() {
    return [this.stage];
  }

  // Show, and remember, what has been drawn and picked so far.
  goOn(stroke, belief) {
    localStorage.setItem(this.memory, JSON.stringify({ stroke, belief }));
    for (const film of this.films.slice(TRUTH).flatMap(Object.values)) film.pen.stroke = stroke;
    for (const input of this.form.elements) input.checked = input.value === belief;
    const played = belief && belief !== "none" ? FIRST_BELIEF + Number(belief) : TRUTH;
    [this.stroke, this.stage] = [stroke, stroke ? played : START];
    this.form.hidden = !stroke;
    this.load();
  }
}
