// Chooses the session to show, and binds the shortcuts.

import { $, isShortcut, make, redraw, setText, tabs, toast } from "./dom.js";
import { followSession } from "./editor.js";
import { inspect } from "./inspector.js";
import { pickStyle } from "./library.js";
import { connect, on, send } from "./link.js";
import { setPlayable } from "./play.js";
import { loadSnapshots } from "./review.js";
import { nextChoice, showScene } from "./scene.js";
import { explain, nextView, toggle, want, watch } from "./stage.js";

let backend, watched = null;

const snapshot = () => send({ type: "snapshot" });
const SHORTCUTS = {
  KeyV: nextView,
  KeyX: () => toggle("wipe"),
  KeyO: () => toggle("edges"),
  KeyH: () => toggle("held"),
  KeyP: snapshot,
  KeyT: () => nextChoice("time"),
  KeyR: () => nextChoice("weather"),
};

function showSessions(sessions) {
  // An editor opens a new session each time that play starts, so the page moves on to the newest by itself.
  if (!sessions.some(({ id }) => id === watched)) watched = sessions.at(-1)?.id ?? null;
  const option = ({ id, client, mode, level, size }) =>
    make("option", { value: id }, [client, level, size?.join(" × "), mode].filter(Boolean).join(" · "));
  redraw($("sessions"), sessions, () => sessions.map(option));
  Object.assign($("sessions"), { hidden: !sessions.length, value: watched });
  watch(watched);
}

function whyEmpty(sessions, sandbox) {
  const session = sessions.find(({ id }) => id === watched);
  if (session) return session.size ? [] : ["Waiting for a frame", `${session.client} is connected, and has sent none yet.`];
  if (sandbox) return ["Starting the sandbox", sandbox.notice ?? "It is building a town."];
  return ["Waiting for an engine", `Connect Unreal, Unity or a Python client to ${backend.address}, and it shows here.`];
}

on("up", (told) => {
  backend = told;
  $("backend").className = "up";
  setText($("backend-text"), `${told.renderer} · ${told.address}`);
  $("backend").title = `Paintover ${told.version}`;
});

on("down", (reason) => {
  watched = null;
  $("backend").className = "";
  $("sessions").hidden = true;
  setText($("backend-text"), "Not connected");
  explain("Not connected", `${reason} This page reconnects by itself.`);
  setPlayable(false);
  inspect(null, []);
  showScene(null);
});

on("status", ({ sessions, session, sandbox, notices }) => {
  showSessions(sessions);
  explain(...whyEmpty(sessions, sandbox));
  setPlayable(Boolean(sandbox) && session?.client === "sandbox" && !sandbox.notice);
  inspect(session, [sandbox?.notice, ...notices]);
  showScene(session);
  followSession(session);
});

on("error", ({ text }) => toast(text, true));

$("snapshot").onclick = snapshot;
$("sessions").onchange = ({ target }) => {
  watch((watched = Number(target.value)));
  target.blur();
};
addEventListener("keydown", (event) => {
  if (event.repeat || !isShortcut(event)) return;
  if (/^Digit[1-9]$/.test(event.code)) pickStyle(event.code.at(-1) - 1);
  SHORTCUTS[event.code]?.();
});
tabs(["session", "style"]);
tabs(["live", "review"], (name) => {
  want();
  if (name === "review") loadSnapshots();
});
connect();
