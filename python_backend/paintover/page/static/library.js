// The backend's styles, and the strip that switches between them.

import { $, make, press, redraw, reporting, toast } from "./dom.js";
import { getBlob, getJson, on } from "./link.js";

const listeners = [];
const samples = new Map();
let backend, current = null, choose = () => {};

export let styles = [];
export const onStyles = (listener) => listeners.push(listener);
export const onChoice = (listener) => (choose = listener);

export async function loadStyles() {
  styles = await getJson("styles");
  redraw($("strip"), styles, () => styles.map(card));
  markStyle(current);
  listeners.forEach((listener) => listener());
}

export function markStyle(name) {
  current = name;
  styles.forEach((style, i) => press($("strip").children[i], style.name === name));
}

export function pickStyle(number) {
  const style = styles[number];
  if (style?.error) toast(style.error, true);
  else if (style) choose(style.name);
}

async function showSample(place, { name, stamp }) {
  if (samples.get(name)?.stamp !== stamp) {
    samples.get(name)?.url.then(URL.revokeObjectURL, () => {});
    samples.set(name, { stamp, url: getBlob("swatch", { style: name }).then(URL.createObjectURL) });
  }
  // Without its sample a card still has its initial, and choosing it says what is wrong.
  await samples.get(name).url.then((src) => place.append(make("img", { src, alt: "" })), () => samples.delete(name));
}

function card(style, number) {
  const sample = make("span", { className: "sample", ariaHidden: "true" }, make("span", {}, [...style.name][0]));
  if (backend.swatches && !style.error) showSample(sample, style);
  const title = style.error ?? style.prompt;
  return make(
    "button",
    { className: style.error ? "broken" : "", title, ariaLabel: style.name, onclick: () => pickStyle(number) },
    sample,
    make("span", { className: "row" }, make("span", {}, style.name), number < 9 && make("kbd", {}, number + 1)),
  );
}

on("up", reporting((told) => {
  backend = told;
  return loadStyles();
}));
// A style file may have been edited in another program meanwhile.
addEventListener("focus", () => backend && loadStyles().catch(() => {}));
