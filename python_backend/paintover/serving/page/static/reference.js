// The editor's reference picture.

import { $, reporting, setText } from "./dom.js";
import { change } from "./drafts.js";
import { getBlob, on } from "./api.js";

const REFERENCE_PX = 512;
let limits, shown = {};

export async function showReference({ name, stamp, reference, new_reference: added = null }) {
  const key = JSON.stringify([name, stamp, added]);
  if (key === shown.key) return;
  shown = { key, name };
  const present = Boolean(added ?? reference);
  let text = added ? "Save to paint with it" : present ? "" : "Drop a concept picture here, or choose one";
  const blob = present && (await getBlob("reference", { style: name }).catch((error) => void (text = error.message)));
  if (key !== shown.key) return;
  URL.revokeObjectURL($("reference-image").src);
  if (blob) $("reference-image").src = URL.createObjectURL(blob);
  $("reference-image").hidden = !blob;
  $("reference-remove").hidden = !present;
  $("reference-text").hidden = !text;
  setText($("reference-text"), text);
}

/** Loading an image reads its size, and its pixels are decoded only when it is drawn. */
async function pixelsOf(file) {
  const image = new Image();
  await new Promise((onload, fail) => {
    const onerror = () => fail(new Error(`${file.name} is not a picture that this browser reads. Use a PNG or JPEG file.`));
    Object.assign(image, { onload, onerror, src: URL.createObjectURL(file) });
  }).finally(() => URL.revokeObjectURL(image.src));
  const longest = Math.max(image.width, image.height);
  if (longest > limits.side_px || image.width * image.height > limits.pixels) {
    const most = `${limits.side_px} pixels a side and ${limits.pixels / 1e6} million in all`;
    throw new Error(`${file.name} is ${image.width}x${image.height}, and a picture may have ${most}. Scale it down.`);
  }
  const scale = Math.min(1, REFERENCE_PX / longest);
  const [width, height] = [image.width, image.height].map((side) => Math.max(1, Math.round(side * scale)));
  const context = Object.assign(new OffscreenCanvas(width, height).getContext("2d"), { imageSmoothingQuality: "high" });
  context.drawImage(image, 0, 0, width, height);
  const bytes = context.getImageData(0, 0, width, height).data;
  if (!bytes.some((byte, i) => i % 4 === 3 && byte)) {
    throw new Error(`${file.name} is wholly transparent. Use a picture that shows something.`);
  }
  return { width, height, rgba: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}

on("up", (backend) => ([limits, shown.key] = [backend.picture_limits, null]));
$("reference-file").onchange = reporting(async ({ target }) => {
  const [[file], { name }] = [target.files, shown];
  target.value = "";
  if (file) change(name, { reference: await pixelsOf(file) });
});
$("reference-remove").onclick = () => change(shown.name, { reference: false });
