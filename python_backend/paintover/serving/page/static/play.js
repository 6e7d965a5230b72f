// The keyboard and mouse, as input to the sandbox. Keys go by their place, so any layout walks the same way.

import { $, isShortcut, make, press, redraw, setText } from "./dom.js";
import { on, send } from "./api.js";

const AXES = {
  forward: [["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]],
  right: [["KeyD"], ["KeyA"]],
  turn: [["KeyE", "ArrowRight"], ["KeyQ", "ArrowLeft"]],
};
const RUN = ["ShiftLeft", "ShiftRight"];
const ATTACK = ["Space", "pointer"];
const HELD = [...Object.values(AXES).flat(2), ...RUN, ...ATTACK];
const ACTIONS = { KeyF: "spawn", KeyG: "remove", KeyC: "camera" };
const RADIANS_PER_PIXEL = 0.003;

const canvas = $("canvas");
const down = new Set();
let playable = false, glance = null, dragged = 0, height;

/** `sandbox` is what the game says of itself, if its session is the one that is shown. */
export function showSandbox(sandbox) {
  playable = Boolean(sandbox?.playable);
  $("keys").hidden = $("sandbox").hidden = !playable;
  $("picture").classList.toggle("playable", playable);
  if (playable && sandbox.height !== height) $("size").value = (height = sandbox.height) ?? "";
}

function sendKeys() {
  const any = (codes) => codes.some((code) => down.has(code));
  const axes = Object.entries(AXES).map(([name, [more, less]]) => [name, any(more) - any(less)]);
  send({ type: "keys", ...Object.fromEntries(axes), run: any(RUN), attack: any(ATTACK) });
  press($("attack"), any(ATTACK));
}

function hold(code) {
  down.add(code);
  sendKeys();
}

const letGo = (code) => down.delete(code) && sendKeys();

function releaseKeys() {
  if (!down.size) return;
  down.clear();
  sendKeys();
}

/** A mouse can report a thousand times a second, so its movements are added up. */
function look({ movementX, movementY }) {
  if (!glance) {
    glance = { type: "glance", right: 0, down: 0 };
    setTimeout(() => {
      send(glance);
      glance = null;
    }, 12);
  }
  glance.right += movementX * RADIANS_PER_PIXEL;
  glance.down += movementY * RADIANS_PER_PIXEL;
}

addEventListener("keydown", (event) => {
  if (event.metaKey) releaseKeys(); // macOS sends no keyup while Command is down.
  if (!playable || !isShortcut(event) || !(HELD.includes(event.code) || event.code in ACTIONS)) return;
  event.preventDefault();
  if (event.repeat) return;
  if (event.code in ACTIONS) return send({ type: "action", name: ACTIONS[event.code] });
  hold(event.code);
});
addEventListener("keyup", (event) => {
  if (down.has(event.code)) event.preventDefault(); // Or Space would also click the button that has the focus.
  letGo(event.code);
});
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => letGo("pointer"));
addEventListener("blur", releaseKeys);

const locked = () => document.pointerLockElement === canvas;

canvas.onpointerdown = (event) => {
  dragged = 0;
  if (!playable || event.button !== 0) return;
  if (locked()) hold("pointer");
  else canvas.setPointerCapture(event.pointerId);
};
$("attack").onpointerdown = () => hold("pointer");
canvas.onpointermove = (event) => {
  if (!playable || !(locked() || canvas.hasPointerCapture(event.pointerId))) return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  look(event);
};
// A browser refuses a lock for a moment after Escape, and dragging still works then.
canvas.onclick = () => playable && dragged < 4 && canvas.requestPointerLock?.()?.catch(() => {});
document.addEventListener("pointerlockchange", () =>
  setText($("look-hint"), locked() ? "Esc frees the mouse" : "Click or drag the picture to look"),
);

for (const button of document.querySelectorAll("[data-action]")) {
  button.onclick = () => send({ type: "action", name: button.dataset.action });
}
$("size").onchange = ({ target }) => {
  send({ type: "resize", height: Number(target.value) || null });
  target.blur();
};
on("up", ({ sizes }) => {
  const option = (size) => make("option", { value: size[1] }, size.join(" × "));
  redraw($("size"), sizes, () => [make("option", { value: "" }, "Automatic"), ...sizes.map(option)]);
  height = undefined;
});
