// The keyboard and mouse, as input to the sandbox or a level. Keys go by their place, so any layout walks the same way.

import { $, isShortcut, make, press, redraw, setText } from "./dom.js";
import { on, send } from "./api.js";
import { clickMode } from "./tools.js";

const WALKING = { forward: [["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]], right: [["KeyD"], ["KeyA"]] };
const RUN = ["ShiftLeft", "ShiftRight"];
const BINDINGS = {
  sandbox: {
    axes: { ...WALKING, turn: [["KeyE", "ArrowRight"], ["KeyQ", "ArrowLeft"]] },
    buttons: { run: RUN, attack: ["Space", "pointer"] },
    actions: { KeyF: "spawn", KeyG: "remove", KeyC: "camera" },
  },
  level: {
    axes: { ...WALKING, turn: [["ArrowRight"], ["ArrowLeft"]], tilt: [["PageUp"], ["PageDown"]], up: [["KeyE"], ["KeyQ"]] },
    buttons: { run: RUN, jump: ["Space"] },
    actions: {},
  },
};
const RADIANS_PER_PIXEL = 0.003;

const canvas = $("canvas");
const down = new Set();
let bindings = null, glance = null, looking = false, dragged = 0, height;

/** `client` is what the sandbox or the level says of itself, if its session is the one that is shown. */
export function showClient(client, hasSession) {
  const name = client?.playable ? client.name : "";
  if (!name) releaseKeys();
  bindings = BINDINGS[name];
  $("keys").dataset.client = name;
  $("keys").hidden = !hasSession;
  $("sandbox").hidden = name !== "sandbox";
  $("sizing").hidden = !name;
  $("picture").classList.toggle("playable", Boolean(name));
  if (name && client.height !== height) $("size").value = (height = client.height) ?? "";
}

function sendKeys() {
  const any = (codes) => codes.some((code) => down.has(code));
  const axes = Object.entries(bindings.axes).map(([name, [more, less]]) => [name, any(more) - any(less)]);
  const held = Object.fromEntries(Object.entries(bindings.buttons).map(([name, codes]) => [name, any(codes)]));
  send({ type: "keys", ...Object.fromEntries(axes), ...held });
  press($("attack"), Boolean(held.attack));
  if (axes.some(([, value]) => value) || held.jump) dispatchEvent(new Event("steered"));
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
    dispatchEvent(new Event("steered"));
  }
  glance.right += movementX * RADIANS_PER_PIXEL;
  glance.down += movementY * RADIANS_PER_PIXEL;
}

addEventListener("keydown", (event) => {
  if (event.metaKey) releaseKeys(); // macOS sends no keyup while Command is down.
  if (!bindings || !isShortcut(event) || (clickMode === "select" && event.code.startsWith("Arrow"))) return;
  const { axes, buttons, actions } = bindings;
  if (!(event.code in actions) && !Object.values({ ...axes, ...buttons }).flat(2).includes(event.code)) return;
  event.preventDefault();
  if (event.repeat) return;
  if (event.code in actions) return send({ type: "action", name: actions[event.code] });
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
  if (!bindings || !(event.button === 2 || (event.button === 0 && clickMode === "look"))) return;
  if (locked()) return event.button === 0 && hold("pointer");
  looking = true;
  canvas.setPointerCapture(event.pointerId);
};
canvas.onlostpointercapture = () => (looking = false);
canvas.oncontextmenu = () => !bindings;
$("attack").onpointerdown = () => hold("pointer");
canvas.onpointermove = (event) => {
  if (!bindings || !(locked() || looking)) return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  look(event);
};
// A browser refuses a lock for a moment after Escape, and dragging still works then.
canvas.onclick = () => bindings && clickMode === "look" && dragged < 4 && canvas.requestPointerLock?.()?.catch(() => {});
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
