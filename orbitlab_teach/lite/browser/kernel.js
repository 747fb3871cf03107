// The page's side of the kernel: errands for lite/errands.py, and the Stop button.

import { say } from "./bar.js";
import { download } from "./saving.js";
import { BYTECODE, open } from "./store.js";

const LONG_MS = 20_000;
const STOP_MS = 3000;
const RESEND_MS = 2000;
const SAFE = "Your code is saved.";

// When a cell fails or is stopped, JupyterLite drops whatever was waiting behind it. So an errand may be sent again.
export function errand(kernel, name, file) {
  let timer;
  return new Promise((resolve) => {
    let hasBegun = false;
    const send = async () => {
      const comm = kernel.createComm("errand");
      comm.onClose = (message) => resolve(message.content.data);
      const buffers = file ? [await file.arrayBuffer()] : [];
      comm.open({ errand: name, file: file?.name }, {}, buffers).onIOPub = () => (hasBegun = true);
    };
    send();
    timer = setInterval(() => !hasBegun && kernel.status === "idle" && send(), RESEND_MS);
    kernel.statusChanged.connect((_, status) => {
      if (/restarting|dead/.test(status)) resolve({ remarks: ["Python was restarted. Try again."], failed: true });
    });
  }).finally(() => clearInterval(timer));
}

export function watchKernel(app, session) {
  let stopToken, timer;
  const warnIn = (ms, text) => {
    clearTimeout(timer);
    timer = setTimeout(() => say("stuck", text), ms);
  };

  const listen = () =>
    session.session?.kernel?.registerCommTarget("course", (_, { content, buffers }) => {
      stopToken = content.data.stop ?? stopToken;
      if (content.data.download) download(content.data.download, buffers[0]);
      if (content.data.bytecode) open().then((cache) => cache.put(BYTECODE, new Response(buffers[0])));
    });
  listen();
  session.kernelChanged.connect(listen);

  session.iopubMessage.connect((_, { header }) => {
    if (header.msg_type !== "execute_input") return;
    warnIn(LONG_MS, `A cell is still running. If it is in an endless loop, press ■ in the toolbar. ${SAFE}`);
  });
  session.statusChanged.connect((_, status) => {
    if (status === "busy") return;
    clearTimeout(timer);
    say("stuck", "");
  });
  app.commands.commandExecuted.connect((_, { id }) => {
    if (!id.includes("interrupt") || session.session?.kernel?.status !== "busy") return;
    if (stopToken) URL.revokeObjectURL(stopToken);
    warnIn(STOP_MS, `It has not stopped. Choose Kernel ▸ Restart Kernel, and run the cells again. ${SAFE}`);
  });
}
