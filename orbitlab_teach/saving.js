// Saves the open notebooks, and the one in front last. Only the server that orbitlab starts gives access to the others.

(async () => {
  const shell = window.jupyterapp?.shell;
  for (const { context } of shell?.widgets("main") ?? []) {
    const isBehind = context !== shell.currentWidget?.context;
    if (isBehind && context?.model.cells && context.model.dirty) await context.save();
  }
  const modifier = /Mac/.test(navigator.platform) ? "metaKey" : "ctrlKey";
  const keys = { key: "s", keyCode: 83, [modifier]: true, bubbles: true, cancelable: true };
  document.body.dispatchEvent(new KeyboardEvent("keydown", keys));
})();
