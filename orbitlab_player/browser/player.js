
// Ties a view to its widget and to the page.

const DISCONNECTED = "jupyter-widgets-disconnected"; // the class that ipywidgets gives a view with no kernel
const ACTING_CONTROLS = { click: ".jupyter-button", change: ".widget-checkbox, .widget-dropdown, .widget-radio" };

function watchPage(view, signal) {
  const { el, player } = view;
  const area = el.closest(".jp-OutputArea") ?? player;
  const observe = (observer, target, options) => {
    observer.observe(target, options);
    signal.addEventListener("abort", () => observer.disconnect());
  };
  const onShowing = (entries) => {
    view.visible = entries.at(-1).isIntersecting;
    view.refresh();
  };
  const onKernel = () => player.classList.contains(DISCONNECTED) && view.film.setTrouble(ENDED);
  observe(new IntersectionObserver(onShowing), view.picture);
  observe(new MutationObserver(onKernel), player, { attributeFilter: ["class"] });
  observe(new MutationObserver(() => labelSliders(area)), area, { childList: true, subtree: true });
  const onSlider = (changes) => {
    const isMoved = ({ target, oldValue }) => oldValue !== null && oldValue !== target.ariaValueText;
    if (changes.some(isMoved) && player.matches(":focus-within, :hover")) view.controlChanged();
  };
  const values = { subtree: true, attributeFilter: ["aria-valuetext"], attributeOldValue: true }; // not rounded
  observe(new MutationObserver(onSlider), player, values);
  onKernel();
  if (!view.connected) view.showTrouble();
  labelSliders(area);
  repairNumberBoxes(area, signal);
  const listen = (target, type, act) => target.addEventListener(type, act, { capture: true, signal });
  listen(window, "keydown", (event) => takeKey(view, event));
  player.addEventListener("keydown", (event) => shieldNotebook(view, event), { signal }); // once a control has had it
  listen(window, "resize", () => view.resize()); // as when a window goes to a screen with finer pixels
  // Frames are fetched well ahead, so the kernel must be told which is on show before a control acts on it.
  for (const [type, controls] of Object.entries(ACTING_CONTROLS)) {
    listen(player, type, ({ target }) => {
      view.tell({});
      if (target.closest(controls)) view.controlChanged();
    });
  }
  listen(player, "input", ({ target }) => {
    if (target.matches("input[type=text]")) view.tell({ typed: target.labels[0]?.textContent, text: target.value });
  });
  // A copy of a cell outlives its widget, and would be left blank. JupyterLab hides the widget's own element.
  const output = el.closest(".jp-OutputArea-child");
  signal.addEventListener("abort", () => {
    const notice = Object.assign(document.createElement("p"), { className: "orbitlab-gone", textContent: ENDED });
    setTimeout(() => output?.isConnected && !output.querySelector(".orbitlab-film") && output.append(notice), 200);
  });
}

function makeWidget() {
  let film;
  return {
    initialize({ model }) {
      film = new Frames(model);
      const closing = new AbortController();
      watchKernel(model, (trouble) => film.setTrouble(trouble), closing.signal);
      // JupyterLab holds on to closed widgets, so what is large must be let go by hand.
      return () => {
        closing.abort();
        film.forget();
        film.version.first = null;
      };
    },
    render({ model, el }) {
      const view = new View(film, el);
      film.views.add(view);
      const showNote = () => (view.note.textContent = model.get("note"));
      model.on("change:note", showNote);
      showNote();
      const ending = new AbortController();
      let watching = false;
      // The view is not on the page until it has a size.
      const sizer = new ResizeObserver(() => {
        if (!watching && el.isConnected) watchPage(view, ending.signal);
        watching ||= el.isConnected;
        view.resize();
      });
      sizer.observe(el);
      sizer.observe(view.picture);
      return () => {
        view.playing = view.visible = false;
        view.drawing = view.shown = null;
        view.canvas.width = view.canvas.height = 0;
        film.views.delete(view);
        el.replaceChildren();
        sizer.disconnect();
        ending.abort();
      };
    },
  };
}
