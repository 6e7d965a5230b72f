// The picture: its views, the wipe and the overlays. It asks for the next picture once it has drawn the last.

import { $, make, press, redraw, setText, swatch } from "./dom.js";
import { on, send } from "./api.js";

const VIEWS = ["painted", "blockout", "depth", "classes", "parts"];
const OVERLAYS = ["pins", "edges"];
const state = { view: "painted", left: "blockout", wipe: true, at: 0.3, edges: false, pins: true, held: false };
const canvas = $("canvas");
let backend, picture, session = null, stale = false, frozen = false;
const listeners = [];

export const shownPicture = () => picture;
export const onPicture = (listener) => listeners.push(listener);

/** A hold that the user did not ask for, while a region is being chosen. */
export function freeze(next) {
  if (frozen === next) return;
  frozen = next;
  want();
}

const shownViews = () => [...new Set([state.view, ...(state.wipe ? [state.left] : [])])];

export function want() {
  const watched = !document.hidden && !$("live").hidden;
  const views = watched ? [...shownViews(), ...OVERLAYS.filter((name) => state[name])] : [];
  send({ type: "want", session, views, held: state.held || (frozen && Boolean(picture)) });
}

function paint() {
  if (!picture) return;
  const { width, height } = Object.values(picture.images)[0] ?? canvas;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { alpha: false });
  const layer = (view, right) => {
    const image = picture.images[view];
    if (!image) context.clearRect(0, 0, right, height);
    else if (right) context.drawImage(image, 0, 0, right, height, 0, 0, right, height);
  };
  layer(state.view, width);
  if (state.wipe) layer(state.left, Math.round(state.at * width));
  for (const name of OVERLAYS) if (state[name] && picture.images[name]) layer(name, width);
  $("picture").style.setProperty("--aspect", width / height);
  label();
}

function label() {
  const waiting = { unpainted: "Waiting for the first paint", failed: "The paint failed" }[picture.status];
  const name = state.view === "painted" ? waiting ?? picture.style : state.view;
  setText($("right-label"), name + (state.held ? ` · held at frame ${picture.index}` : ""));
  const kept = state.edges && picture.edges_kept !== null ? Math.floor(100 * picture.edges_kept) : null;
  const views = shownViews().map((view) => [view, view in picture.images]);
  redraw($("legend"), [views, state.edges, kept], () => [...views.flatMap(legendOf), ...edgeLegend(kept)]);
}

const key = (color, text) => make("span", {}, swatch(color), text);

function legendOf([view, present]) {
  if (view === "painted" || view === "blockout") return [];
  if (!present) return [make("div", {}, `This session sends no ${view}.`)];
  if (view === "classes") return [make("div", {}, ...Object.entries(backend.classes).map(([n, c]) => key(c, n)))];
  if (view === "parts") return [];
  const [near, far] = backend.depth_range_m;
  return [make("div", {}, make("span", {}, `${near} m`, make("i", { className: "ramp" }), `${far} m`))];
}

function edgeLegend(kept) {
  if (!state.edges) return [];
  if (kept === null) return [make("div", {}, "No edges are in view.")];
  return [make("div", {}, key("#3cebff", `${kept}% of edges kept`), key("#ff285a", "the paint left the geometry"))];
}

function showState() {
  for (const button of $("views").children) press(button, button.dataset.view === state.view);
  for (const name of ["wipe", ...OVERLAYS]) press($(`${name}-toggle`), state[name]);
  press($("hold-toggle"), state.held);
  $("wipe").hidden = $("left-view").hidden = !state.wipe;
  $("left-view").value = state.left;
  $("wipe").setAttribute("aria-valuenow", Math.round(100 * state.at));
  $("picture").style.setProperty("--wipe", `${100 * state.at}%`);
}

function change(changes) {
  Object.assign(state, changes);
  if (state.left === state.view) state.left = state.view === "painted" ? "blockout" : "painted";
  state.held &&= Boolean(picture);
  showState();
  // A view that is not here yet is drawn when it comes, so that the picture does not blink.
  if (shownViews().every((view) => picture?.images[view])) paint();
  want();
}

export const toggle = (name) => change({ [name]: !state[name] });
export const nextView = () => change({ view: VIEWS[(VIEWS.indexOf(state.view) + 1) % VIEWS.length] });

function moveWipe(at) {
  state.at = Math.min(1, Math.max(0, at));
  showState();
  paint();
}

function setPicture(next) {
  Object.values(picture?.images ?? {}).forEach((image) => image.close());
  picture = next;
  showPresence();
  listeners.forEach((listener) => listener(picture));
}

function showPresence() {
  $("picture").hidden = $("snapshot").disabled = stale || !picture;
}

export function watch(id) {
  if (id === session) return;
  session = id;
  setPicture(null);
  change({ held: false });
}

/** Says why there is no picture, or with no title, that there should be one. */
export function explain(title, text = "") {
  stale = Boolean(title) && !state.held;
  setText($("empty-title"), title ?? "");
  setText($("empty-text"), text);
  $("empty").hidden = !stale;
  showPresence();
}

on("up", (info) => (backend = info));
on("down", () => watch(null));

on("picture", (next) => {
  if (next.session !== session) return Object.values(next.images).forEach((image) => image.close());
  setPicture(next);
  canvas.dataset.frame = next.index;
  paint();
  want();
});

for (const button of $("views").children) button.onclick = () => change({ view: button.dataset.view });
$("wipe-toggle").onclick = () => toggle("wipe");
$("edges-toggle").onclick = () => toggle("edges");
$("pins-toggle").onclick = () => toggle("pins");
$("hold-toggle").onclick = () => toggle("held");
$("fullscreen").onclick = () => $("stage").requestFullscreen();
$("left-view").onchange = ({ target }) => {
  change({ left: target.value, view: target.value === state.view ? state.left : state.view });
  target.blur();
};
$("wipe").onpointerdown = (event) => $("wipe").setPointerCapture(event.pointerId);
$("wipe").onpointermove = (event) => {
  const { left, width } = canvas.getBoundingClientRect();
  if ($("wipe").hasPointerCapture(event.pointerId)) moveWipe((event.clientX - left) / width);
};
$("wipe").onpointerup = () => $("wipe").blur(); // The arrow keys go back to the game.
$("wipe").onkeydown = ({ code }) => {
  const step = { ArrowLeft: -0.02, ArrowRight: 0.02, Home: -1, End: 1 }[code];
  if (step) moveWipe(state.at + step);
};
document.addEventListener("visibilitychange", want);
showState();
