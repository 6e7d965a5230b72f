// The time and the weather. What is chosen here overrides what the session's frames say, until it is released.

import { $, make, press, setText } from "./dom.js";
import { on, send } from "./api.js";

let choices = {}, inForce = {}, live = false;

function choose(key, value) {
  if (!live) return;
  inForce[key] = value;
  send({ type: "direct", [key]: value });
}

export function nextChoice(key) {
  const values = choices[key] ?? [];
  choose(key, values[(values.indexOf(inForce[key]) + 1) % values.length]);
}

export function showScene(session) {
  const { asked = {}, overrides = {}, other_instructions: others = [] } = session ?? {};
  live = session?.mode === "live";
  for (const [key, values] of Object.entries(choices)) {
    inForce[key] = overrides[key] ?? asked[key] ?? values[0];
    $(key).classList.toggle("overridden", key in overrides);
    for (const button of $(key).children) {
      press(button, button.value === inForce[key]);
      button.disabled = !live;
    }
  }
  const own = Object.keys(overrides).map((key) => asked[key] ?? choices[key][0]);
  const hints = [
    own.length && `Set here. The session asks for ${own.join(" and ")}.`,
    others.length && `It also says ${others.join(", ")}.`,
  ];
  $("release").hidden = !own.length;
  $("scene-hint").hidden = !hints.some(Boolean);
  setText($("scene-hint"), hints.filter(Boolean).join(" "));
}

$("release").onclick = () => send({ type: "release" });
on("up", ({ instructions }) => {
  choices = instructions;
  for (const [key, values] of Object.entries(choices)) {
    const button = (value) => make("button", { value, onclick: () => choose(key, value) }, value);
    $(key).replaceChildren(...values.map(button));
  }
});
