// The region that an edit applies to. The picture is held from the start of a selection until it is used or dropped.

import { $ } from "./dom.js";
import { freeze, onPicture, shownPicture } from "./stage.js";

const STEP = 0.025, LEAST_DRAG_PX = 4;
const clamp = (value, least = 0, most = 1) => Math.min(most, Math.max(least, value));
let anchor = null, camera = null, fresh = false, changed = () => {};

/** Left, top, right and bottom, as shares of the picture, or null. */
export let region = null;
export const onSelection = (listener) => (changed = listener);

export function shareOf({ clientX, clientY }) {
  const { left, top, width, height } = $("canvas").getBoundingClientRect();
  return [clamp((clientX - left) / width), clamp((clientY - top) / height)];
}

export function select(next) {
  [region, camera, fresh] = [next, shownPicture()?.camera, Boolean(next)];
  freeze(fresh || Boolean(anchor));
  $("selection").hidden = !region;
  $("selection").className = "fresh";
  if (region) {
    const [left, top, right, bottom] = region.map((share) => 100 * share);
    $("selection").style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
  }
  changed();
}

/** The picture goes on. The region stays for as long as the camera does, so that it can be rerolled and then pinned. */
export function release() {
  fresh = false;
  $("selection").className = "";
  freeze(Boolean(anchor));
}

export function startDrag(event) {
  anchor = { at: shareOf(event), x: event.clientX, y: event.clientY };
  $("canvas").setPointerCapture(event.pointerId);
  select(null);
}

/** An arrow key makes a region in the middle, and then moves it, or with `resize` its far corner. */
export function nudge(right, down, resize) {
  if (!region) return select([0.35, 0.35, 0.65, 0.65]);
  const [left, top, farX, farY] = region;
  const x = clamp(right * STEP, resize ? left + STEP - farX : -left, 1 - farX);
  const y = clamp(down * STEP, resize ? top + STEP - farY : -top, 1 - farY);
  select([left + (resize ? 0 : x), top + (resize ? 0 : y), farX + x, farY + y].map((share) => clamp(share)));
}

$("canvas").addEventListener("pointermove", (event) => {
  if (!anchor) return;
  const [[x, y], [fromX, fromY]] = [shareOf(event), anchor.at];
  const isLarge = Math.min(Math.abs(event.clientX - anchor.x), Math.abs(event.clientY - anchor.y)) >= LEAST_DRAG_PX;
  select(isLarge ? [Math.min(x, fromX), Math.min(y, fromY), Math.max(x, fromX), Math.max(y, fromY)] : null);
});
$("canvas").addEventListener("lostpointercapture", () => {
  if (!anchor) return;
  anchor = null;
  select(region);
});
onPicture((picture) => {
  if (!region) return;
  // One picture may have been on its way when the hold began.
  if (picture && fresh) camera = picture.camera;
  else if (!picture || picture.camera !== camera) select(null);
});
addEventListener("steered", () => region && select(null));
