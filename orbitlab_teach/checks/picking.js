// Passes each pick on the page to the kernel, and shows the picks that the kernel knows of.
// templates/prediction.html also leaves each pick in sessionStorage, in case no kernel is listening.

const OPTION = ".orbitlab-predict input";

function initialize({ model }) {
  const report = ({ target }) => {
    try {
      if (target.matches(`${OPTION}:checked`)) model.send({ name: target.form.dataset.name, choice: target.value });
    } catch {
      // Its kernel has gone, and the next one will catch up.
    }
  };

  // An arrow key checks each option that it passes. The pick is the one at which the student stops.
  let isPassing = false;
  let unreported = null; // the last change
  const settle = () => {
    if (isPassing || !unreported) return;
    report(unreported);
    unreported = null;
  };
  const listeners = {
    keydown(event) {
      isPassing = event.key?.startsWith("Arrow");
      settle();
    },
    keyup: () => (isPassing = false),
    change(event) {
      unreported = event;
      settle();
    },
    focusout: settle,
  };

  function catchUp() {
    const picks = { ...model.get("picks") };
    for (const name in picks) {
      const stored = sessionStorage.getItem(`orbitlab pick ${name}`);
      if (stored === picks[name]) {
        sessionStorage.removeItem(`orbitlab pick ${name}`);
      } else if (stored) {
        picks[name] = stored;
        model.send({ name, choice: stored });
      }
    }
    for (const option of document.querySelectorAll(OPTION)) {
      if (picks[option.form.dataset.name] === option.value) option.checked = true;
    }
  }

  catchUp();
  model.on("change:picks", catchUp);
  const closing = new AbortController();
  const options = { capture: true, signal: closing.signal };
  for (const [type, listener] of Object.entries(listeners)) document.addEventListener(type, listener, options);
  return () => closing.abort();
}

export default { initialize };
