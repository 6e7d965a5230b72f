// The session's figures, its entities, and the paint delay.

import { $, make, redraw, setText, swatch } from "./dom.js";
import { send } from "./api.js";

const SAMPLES = 60;
// For each meter: its value, its digits, its unit, and the least that fills its graph.
const METERS = {
  fps: [(session) => session.fps, 0, "/s", 30],
  reply: [(session) => session.reply_ms?.[0], 0, "ms", 33],
  age: [(session) => (session.status === "unpainted" ? null : session.paint_age_s), 1, "s", 2],
  coverage: [(session) => (typeof session.coverage === "number" ? 100 * session.coverage : null), 0, "%", 100],
};
let history = {}, shownId = null, delayTouchedAt = -Infinity;

function graph(canvas, values, least) {
  const [width, height] = [92, 24];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  const top = Math.max(least, ...values);
  const x = (i) => width * (1 - (values.length - 1 - i) / (SAMPLES - 1));
  context.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(context, { strokeStyle: "#ffb454", fillStyle: "#ffb45426", lineWidth: 1.25, lineJoin: "round" });
  values.forEach((value, i) => context.lineTo(x(i), height - 1 - ((height - 2) * value) / top));
  context.stroke();
  context.lineTo(width, height);
  context.lineTo(x(0), height);
  context.fill();
}

function showMeters(session, resting) {
  for (const [name, [read, digits, unit, least]] of Object.entries(METERS)) {
    const [, output, canvas] = $(`meter-${name}`).children;
    const idle = resting && name === "fps";
    const value = idle ? null : (session && read(session)) ?? null;
    const text = value?.toFixed(digits);
    history[name] = [...(history[name] ?? []), ...(value === null ? [] : [value])].slice(-SAMPLES);
    redraw(output, [text, idle], () => (text ? [text, make("small", {}, unit)] : [idle ? "at rest" : "–"]));
    graph(canvas, history[name], least);
    if (name === "reply") output.title = text ? `95th percentile: ${session.reply_ms[1].toFixed(0)} ms` : "";
  }
}

function showEntities(entities) {
  const { alive = 0, seen = null, groups = [], more_groups: more } = entities ?? {};
  setText($("entity-total"), !alive ? "" : seen === null ? `${alive}` : `${seen} in view of ${alive}`);
  const row = (group) =>
    make(
      "li",
      { className: group.seen === 0 ? "unseen" : "" },
      swatch(group.color),
      make("span", { className: "name" }, group.name),
      make("span", {}, group.seen ?? group.alive, group.seen !== null && make("small", {}, ` / ${group.alive}`)),
    );
  const last = more ? `and ${more} more groups` : !alive && "No entity records";
  redraw($("entities"), [groups, last], () => [
    ...groups.map(row),
    ...(last ? [make("li", { className: "unseen" }, last)] : []),
  ]);
}

function showDelay(seconds) {
  setText($("delay-text"), seconds ? `${seconds.toFixed(1)} s` : "none");
}

export function inspect(session, resting) {
  if ((session?.id ?? null) !== shownId) [history, shownId] = [{}, session?.id ?? null];
  showMeters(session, resting);
  showEntities(session?.entities);
  $("delay").disabled = session?.mode !== "live";
  if (performance.now() - delayTouchedAt > 1500) {
    $("delay").value = session?.paint_delay_s ?? 0;
    showDelay(session?.paint_delay_s);
  }
}

$("delay").oninput = ({ target }) => {
  delayTouchedAt = performance.now();
  showDelay(target.valueAsNumber);
  send({ type: "delay", seconds: target.valueAsNumber });
};
$("delay").onpointerup = () => $("delay").blur();
