// The style editor. Changes show in the session as they are made, and reach the style's file on Save.

import { $, ask, make, redraw, reporting, setText, swatch, toast } from "./dom.js";
import { loadStyles, markStyle, onChoice, onStyles, styles } from "./library.js";
import { getBlob, on, request, send } from "./link.js";

const PREVIEW_MS = 250, CATCH_UP_MS = 10_000, REFERENCE_PX = 512;
const TABLES = ["colors", "classes", "groups"];
const drafts = new Map(); // Unsaved changes by style, so that looking at another style loses nothing.
let backend, name = null, live = false, chosenAt = -Infinity, previewing = null, seenGroups = {};

const saved = () => styles.find((style) => style.name === name && !style.error);
const draft = () => drafts.get(name) ?? { edit: {} };
const fields = (table) => [...$(table).querySelectorAll("input")];
const words = (table, input) => (Object.hasOwn(table, input.name) ? table[input.name] : undefined);
const row = ([key, color]) =>
  make("label", { title: key }, swatch(color), make("span", {}, key), make("input", { name: key, maxLength: 1024 }));

function restyle() {
  clearTimeout(previewing);
  previewing = null;
  if (live) send({ type: "restyle", name, edit: draft().edit });
}

function setDraft(changes) {
  const next = { ...draft(), ...changes };
  if (Object.keys(next.edit).length || next.reference !== undefined) drafts.set(name, next);
  else drafts.delete(name);
  showDraft();
}

/** Only what differs from the file, so that saving leaves the rest of it alone. */
function readFields() {
  const style = saved();
  const steps = $("steps").validity.valid ? $("steps").valueAsNumber || style.steps : style.steps;
  const values = { prompt: $("prompt").value, negative: $("negative").value, strength: $("strength").valueAsNumber, steps };
  if (Math.abs(values.strength - style.strength) < 0.025) delete values.strength; // The slider has rounded it.
  const edit = Object.fromEntries(Object.entries(values).filter(([key, value]) => value !== style[key]));
  for (const table of TABLES) {
    const changed = fields(table).filter((input) => input.value !== (words(style[table], input) ?? ""));
    if (changed.length) edit[table] = Object.fromEntries(changed.map((input) => [input.name, input.value]));
  }
  setDraft({ edit });
  previewing ??= setTimeout(restyle, PREVIEW_MS);
}

function showDraft() {
  const changed = drafts.has(name);
  $("unsaved").hidden = !changed;
  $("save").disabled = $("revert").disabled = !changed;
  setText($("strength-text"), (draft().edit.strength ?? saved()?.strength ?? 1).toFixed(2));
}

async function showReference() {
  const [{ reference }, shownFor] = [draft(), name];
  const fetched = reference === undefined && saved().reference;
  const blob = fetched ? await getBlob("reference", { style: name }).catch(() => null) : reference?.file;
  if (shownFor !== name) return;
  URL.revokeObjectURL($("reference-image").src);
  if (blob) $("reference-image").src = URL.createObjectURL(blob);
  $("reference-image").hidden = $("reference-remove").hidden = !blob;
  $("reference-text").hidden = Boolean(fetched);
  setText($("reference-text"), blob ? "Save to paint with it" : "Drop a concept picture here, or choose one");
}

function showStyle() {
  const style = saved();
  markStyle(name);
  $("style").inert = !style;
  if (!style) return;
  const { edit } = draft();
  setText($("style-name"), name);
  setText($("style-file"), style.is_saved ? style.file : `A shipped style. Your changes go to ${style.file}`);
  for (const key of ["prompt", "negative", "strength", "steps"]) $(key).value = edit[key] ?? style[key] ?? "";
  const named = Object.keys({ ...style.groups, ...edit.groups }).map((group) => [group, "gray"]);
  const rows = { colors: backend.colors, classes: backend.classes, groups: { ...Object.fromEntries(named), ...seenGroups } };
  for (const table of TABLES) {
    redraw($(table), rows[table], () => Object.entries(rows[table]).map(row));
    for (const input of fields(table)) input.value = words(edit[table] ?? {}, input) ?? words(style[table], input) ?? "";
  }
  $("no-lora").hidden = style.has_lora;
  showDraft();
  showReference();
}

/** The editor follows the session's style, except just after a choice, while the backend catches up. */
export function followSession(session) {
  live = session?.mode === "live";
  seenGroups = Object.fromEntries((session?.entities?.groups ?? []).map((group) => [group.name, group.color]));
  const theirs = session?.style ?? name ?? styles[0]?.name ?? null;
  if (theirs === name) chosenAt = -Infinity;
  if (theirs === name || (!live && chosenAt > 0) || performance.now() - chosenAt < CATCH_UP_MS) return;
  name = theirs;
  showStyle();
}

function choose(chosen) {
  [name, chosenAt] = [chosen, performance.now()];
  showStyle();
  restyle();
}

async function save(copyAs) {
  const { edit, reference } = draft();
  const body = JSON.stringify({ name, copy_as: copyAs, edit, reference: reference && reference.pixels });
  const { file } = await (await request("styles", {}, { method: "POST", body })).json();
  drafts.delete(name);
  await loadStyles();
  choose(copyAs ?? name);
  toast(`Saved ${file}`);
}

async function pixelsOf(file) {
  const image = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a picture that this browser reads. Use a PNG or JPEG file.`);
  });
  const scale = Math.min(1, REFERENCE_PX / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) => Math.max(1, Math.round(side * scale)));
  const context = make("canvas", { width, height }).getContext("2d");
  Object.assign(context, { fillStyle: "white", imageSmoothingQuality: "high" }).fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  const bytes = context.getImageData(0, 0, width, height).data;
  return { width, height, rgba: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}

on("up", (told) => {
  backend = told;
  $("negative").hidden = !backend.reads_text;
  $("no-text").hidden = backend.reads_text;
  setText($("no-text"), `${backend.renderer} reads no text. The words are kept for the renderers that do.`);
});
onStyles(showStyle);
$("groups").parentElement.ontoggle = showStyle;
onChoice(choose);

$("style").oninput = ({ target }) => target.type !== "file" && readFields();
$("reference-file").onchange = reporting(async ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file) setDraft({ reference: { file, pixels: await pixelsOf(file) } });
  await showReference();
});
$("reference-remove").onclick = () => {
  setDraft({ reference: saved().reference ? false : undefined });
  showReference();
};
$("revert").onclick = () => {
  drafts.delete(name);
  choose(name);
};
$("save").onclick = reporting(() => save());
$("save-copy").onclick = reporting(async () => {
  const text = `A new style, with these changes. ${name} stays as it is.`;
  const copyAs = await ask({ title: "Name of the copy", text, button: "Save", field: "text", value: `${name} 2` });
  if (copyAs) await save(copyAs.trim());
});
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());
