// The style editor. Changes show in live sessions as they are made, and reach the style's file on Save.

import { $, ask, make, redraw, reporting, setText, swatch, toast } from "./dom.js";
import { TABLES, change, editOf, isChanged, onDrafts, refusedSteps, revert, save } from "./drafts.js";
import { markStyles, onChoice, onStyles, styleNamed, styles } from "./library.js";
import { on, send } from "./api.js";
import { showReference } from "./reference.js";

// `name` is the style that is open. `chosen` was picked here, and the session is not painted in it, or not yet.
let backend, session = null, name = null, chosen = null, chosenAs = null, saving = false, toldRefusal = null;

const words = (table, key) => (table && Object.hasOwn(table, key) ? table[key] : undefined);
const version = (style) => JSON.stringify([style?.stamp, style?.edit]);
const row = ([key, color]) =>
  make("label", { title: key }, swatch(color), make("span", {}, key), make("input", { name: key, maxLength: 1024 }));

function setValue(input, value) {
  if (input.value !== `${value}`) input.value = value; // Assigning would move the caret.
}

function showFields(style, edit) {
  for (const key of ["prompt", "negative", "strength"]) setValue($(key), edit[key] ?? style[key] ?? "");
  setText($("strength-text"), (edit.strength ?? style.strength ?? 1).toFixed(2));
  const [refused, steps] = [refusedSteps.get(name), edit.steps ?? style.steps ?? "default"];
  const fault = refused?.text ?? (edit.steps ? null : style.steps_error);
  setValue($("steps"), refused?.value ?? (steps === "default" ? "" : steps));
  $("steps").setAttribute("aria-invalid", Boolean(fault));
  $("steps-error").hidden = !fault;
  setText($("steps-error"), fault ?? "");
  $("steps-default").hidden = !refused && steps === "default";
  const named = Object.keys({ ...style.groups, ...edit.groups }).map((group) => [group, "gray"]);
  const seen = (session?.entities?.groups ?? []).map((group) => [group.name, group.color]);
  const groups = Object.fromEntries([...named, ...seen].sort(([a], [b]) => a.localeCompare(b)));
  const rows = { colors: backend.colors, classes: backend.classes, groups };
  for (const table of TABLES) {
    if (!$(table).contains(document.activeElement)) redraw($(table), rows[table], () => Object.entries(rows[table]).map(row));
    for (const input of $(table).querySelectorAll("input")) {
      setValue(input, words(edit[table], input.name) ?? words(style[table], input.name) ?? "");
    }
  }
}

/** Each way in which the picture is not what the fields say. */
function differences(style) {
  const applied = session?.style === name;
  const fault = style ? style.error : `The file of ${name} is gone.`;
  const { strength, prompt } = (applied && session.adjustments) || {};
  const own = [strength !== undefined && `strength (${strength.toFixed(2)})`, prompt !== undefined && `prompt (“${prompt}”)`];
  return [
    fault,
    fault && applied && "The picture keeps the style as it was, which is shown here.",
    !fault && session?.refused?.name === name && `Not applied. ${session.refused.text}`,
    session?.style && !applied && `The picture is in ${session.style}.`,
    session?.mode === "exact" && "An exact session must stay repeatable, so changes here do not reach its picture.",
    !fault && own.some(Boolean) && `The picture has the client's own ${own.filter(Boolean).join(" and ")}, until you change that here.`,
  ].filter(Boolean);
}

function show() {
  markStyles({ applied: session?.style, open: name });
  $("style").inert = !name || !styles.length;
  if ($("style").inert) return;
  const style = styleNamed(name), editable = Boolean(style) && !style.error, notes = differences(style);
  setText($("style-name"), name);
  setText($("style-file"), !editable ? "" : style.is_saved ? style.file : `A shipped style. Your changes go to ${style.file}`);
  $("style-state").hidden = !notes.length;
  setText($("style-state"), notes.join(" "));
  $("style-follow").hidden = !session?.style || session.style === name;
  setText($("style-follow"), `Open ${session?.style}`);
  // Text can still be selected in a style whose file is gone, so that it can be rescued.
  if (editable) showFields(style, editOf(name));
  else showFields(session?.style === name ? session.look : {}, session?.style === name ? {} : editOf(name));
  for (const input of $("style").querySelectorAll("input, textarea")) {
    input[["range", "file"].includes(input.type) ? "disabled" : "readOnly"] = !editable;
  }
  $("no-lora").hidden = !editable || style.has_lora;
  showReference(editable ? style : { name });
  $("unsaved").hidden = !isChanged(name);
  $("steps-default").disabled = !editable;
  $("revert").disabled = saving || !(isChanged(name) || refusedSteps.has(name));
  $("save-copy").disabled = saving || !editable || refusedSteps.has(name);
  $("save").disabled = $("save-copy").disabled || !isChanged(name);
  setText($("save"), saving ? "Saving…" : "Save");
}

/** The editor follows the session's style, but never out from under somebody who is working in it. */
export function followSession(next) {
  const restyled = next?.style !== session?.style && next?.applying !== chosen;
  if (next?.id !== session?.id || restyled || next?.style === chosen) chosen = null;
  session = next;
  const inUse = saving || $("ask").open || $("style").contains(document.activeElement);
  if (!name || !inUse) name = chosen ?? session?.style ?? name ?? styles[0]?.name ?? null;
  if (session?.refused && session.refused.number !== toldRefusal) {
    toldRefusal = session.refused.number;
    toast(session.refused.text, true);
  }
  show();
}

function open(style) {
  [name, chosen, chosenAs] = [style, style, version(styleNamed(style))];
  show();
}

function choose(style) {
  open(style);
  if (session) send({ type: "restyle", name });
}

function typeSteps() {
  const { value, validity, valueAsNumber } = $("steps");
  if (validity.valid) {
    refusedSteps.delete(name);
    return change(name, { edit: { steps: valueAsNumber || "default" } });
  }
  refusedSteps.set(name, { value, text: "Give a whole number of steps, such as 1 or 4, or go back to the default." });
  show();
}

async function saveAs(style, copyAs) {
  const sessionId = session?.id;
  saving = true;
  show();
  try {
    toast(`Saved ${await save(style, copyAs)}`);
    if (copyAs && name === style) (session?.id === sessionId && session?.mode === "live" ? choose : open)(copyAs);
  } finally {
    saving = false;
    show();
  }
}

on("up", (info) => {
  [backend, toldRefusal] = [info, null];
  $("negative").hidden = !backend.reads_text;
  $("no-text").hidden = backend.reads_text;
  setText($("no-text"), `${backend.renderer} reads no text. The words are kept for the renderers that do.`);
});
onStyles(() => {
  // A style that was refused is tried again once it has been changed.
  if (chosen && session?.refused?.name === chosen && version(styleNamed(chosen)) !== chosenAs) choose(chosen);
  show();
});
onDrafts(show);
onChoice(choose);

$("style").oninput = ({ target }) => {
  const table = TABLES.find((id) => $(id).contains(target));
  if (table) change(name, { edit: { [table]: { [target.name]: target.value } } });
  else if (target.id === "steps") typeSteps();
  else if (target.id === "strength") change(name, { edit: { strength: target.valueAsNumber } });
  else if (target.type !== "file") change(name, { edit: { [target.id]: target.value } });
};
$("steps-default").onclick = () => {
  $("steps").value = "";
  typeSteps();
};
$("style-follow").onclick = () => open(session.style);
$("revert").onclick = reporting(() => revert(name));
$("save").onclick = reporting(() => saveAs(name));
$("save-copy").onclick = reporting(async () => {
  const [style, text] = [name, `A new style, with these changes. ${name} stays as it is.`];
  const copyAs = await ask({ title: "Name of the copy", text, button: "Save", field: "text", value: `${name} 2` });
  if (copyAs) await saveAs(style, copyAs.trim());
});
