// What the backend, the sandbox and the session have to say, above the picture.

import { $, make, redraw } from "./dom.js";

// How often each text had been said when it was dismissed, so that it comes back if it is said again.
let dismissed = new Map();

export function showNotices(notices) {
  const counts = new Map();
  for (const text of notices.filter(Boolean)) counts.set(text, (counts.get(text) ?? 0) + 1);
  dismissed = new Map([...dismissed].filter(([text, count]) => counts.get(text) === count));
  const texts = [...counts.keys()].filter((text) => !dismissed.has(text)).reverse();
  const item = (text) => {
    const onclick = () => {
      dismissed.set(text, counts.get(text));
      showNotices(notices);
    };
    return make("li", {}, make("span", {}, text), make("button", { className: "quiet", onclick }, "Dismiss"));
  };
  $("notices").hidden = !texts.length;
  redraw($("notices"), [texts, [...counts]], () => texts.map(item));
}
