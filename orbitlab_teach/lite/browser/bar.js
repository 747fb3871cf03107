// The strip at the foot of the page. Of all that there is to say, it shows the most pressing.

const ORDER = ["trouble", "stuck", "loading", "errand", "news", "reminder"];
const URGENT = ["trouble", "stuck", "news"];
const messages = {};
export const bar = document.getElementById("course-bar");
const [progress, status, dismiss] = bar.querySelectorAll("progress, [role=status], #course-dismiss");

// With no text, that topic is over. `share` fills the progress bar.
export function say(topic, text, { share, urgent = URGENT.includes(topic) } = {}) {
  messages[topic] = text && { text, share, urgent };
  const first = ORDER.find((each) => messages[each]);
  const shown = messages[first] ?? { text: "" };
  if (status.textContent !== shown.text) status.textContent = shown.text;
  bar.classList.toggle("urgent", Boolean(shown.urgent));
  bar.dataset.topic = first;
  dismiss.hidden = first !== "news";
  progress.hidden = !["loading", "errand"].includes(first);
  if (shown.share === undefined) progress.removeAttribute("value");
  else progress.value = shown.share;
}

dismiss.onclick = () => say("news", "");
new ResizeObserver(() => {
  document.body.style.setProperty("--course-bar", `${bar.offsetHeight}px`);
  dispatchEvent(new Event("resize"));
}).observe(bar);
