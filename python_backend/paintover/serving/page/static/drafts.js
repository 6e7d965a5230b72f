// Unsaved changes to styles. The backend owns them; this holds only what is still on its way there.

import { toast } from "./dom.js";
import { inTurn, loadStyles, onStyles, styleNamed, styles } from "./library.js";
import { on, request } from "./api.js";

export const TABLES = ["colors", "classes", "groups"];
const SEND_MS = 250;
const unsent = new Map(), sentPictures = new Map();
let timer = null, run = null, changed = () => {};

/** By style: the text of a Steps field that was refused, and why. */
export const refusedSteps = new Map();
export const onDrafts = (listener) => (changed = listener);

function merged(earlier, later) {
  const edit = { ...earlier?.edit, ...later?.edit };
  for (const table of TABLES) if (edit[table]) edit[table] = { ...earlier?.edit?.[table], ...later?.edit?.[table] };
  return { edit, reference: later?.reference ?? earlier?.reference };
}

export const editOf = (name) => merged({ edit: styleNamed(name)?.edit }, unsent.get(name)).edit;

const hasDraft = (style) => Boolean(style) && (Object.keys(style.edit).length > 0 || style.new_reference !== null);
export const isChanged = (name) => unsent.has(name) || hasDraft(styleNamed(name));

export function change(name, changes) {
  unsent.set(name, merged(unsent.get(name), changes));
  sendSoon();
  changed();
}

function sendSoon() {
  if (!unsent.size) return;
  timer ??= setTimeout(() => {
    timer = null;
    // What could not be sent stays here, and goes when the backend or the style's file is back.
    for (const name of unsent.keys()) inTurn(() => sendChanges(name)).catch((error) => toast(error.message, true));
  }, SEND_MS);
}

const post = (path, body) => request(path, {}, { method: "POST", body: JSON.stringify(body) });

async function sendChanges(name) {
  const [changes, style] = [unsent.get(name), styleNamed(name)];
  if (!changes || !style || style.error) return;
  const { edit: { steps, ...edit }, reference } = changes;
  await post("draft", { name, edit, reference });
  if (reference) sentPictures.set(name, reference);
  if (steps) {
    // By itself, so that its refusal costs none of the rest.
    await post("draft", { name, edit: { steps } }).catch((error) => {
      if (error.field !== "steps") throw error;
      if (unsent.get(name)?.edit.steps === steps && !refusedSteps.has(name)) {
        refusedSteps.set(name, { value: steps, text: error.message });
      }
    });
  }
  await loadStyles();
  if (unsent.get(name) === changes) unsent.delete(name);
  changed();
}

/** Resolves to the file's path. Whatever is typed meanwhile is sent afterwards, as a new draft of the saved style. */
export const save = (name, copyAs) => inTurn(async () => {
  await sendChanges(name);
  if (refusedSteps.has(name)) throw new Error(`Not saved. ${refusedSteps.get(name).text}`);
  const { file } = await (await post("styles", { name, copy_as: copyAs })).json();
  await loadStyles();
  if (copyAs && unsent.has(name)) {
    change(copyAs, unsent.get(name));
    unsent.delete(name);
  }
  return file;
});

export function revert(name) {
  unsent.delete(name);
  refusedSteps.delete(name);
  return inTurn(async () => {
    await request("draft", { name }, { method: "DELETE" });
    await loadStyles();
  });
}

onStyles(sendSoon);
on("up", (backend) => {
  // A backend that has restarted has lost its drafts, so it is given them again.
  for (const { name, edit, new_reference: added } of backend.run === run ? [] : styles.filter(hasDraft)) {
    unsent.set(name, merged({ edit, reference: added ? sentPictures.get(name) : added }, unsent.get(name)));
  }
  run = backend.run;
});
addEventListener("beforeunload", (event) => (unsent.size || styles.some(hasDraft)) && event.preventDefault());
