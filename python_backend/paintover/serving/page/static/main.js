// Passes the backend's status to each part of the page, and binds the shortcuts.

import { $, isShortcut, setText, tabs, toast } from "./dom.js";
import { followSession } from "./editor.js";
import { inspect } from "./inspector.js";
import { pickStyle } from "./library.js";
import { connect, on, send } from "./api.js";
import { showNotices } from "./notices.js";
import { showSandbox } from "./play.js";
import { loadSnapshots } from "./review.js";
import { nextChoice, showScene } from "./scene.js";
import { showSessions } from "./sessions.js";
import { explain, nextView, toggle, want } from "./stage.js";

let backend, snapshotsOwed = 0;

function snapshot() {
  if ($("snapshot").disabled) return toast(`No snapshot was taken. ${$("empty-title").textContent || "There is no picture yet"}.`, true);
  snapshotsOwed += 1;
  send({ type: "snapshot" });
}

const SHORTCUTS = {
  KeyV: nextView,
  KeyX: () => toggle("wipe"),
  KeyO: () => toggle("edges"),
  KeyH: () => toggle("held"),
  KeyP: snapshot,
  KeyT: () => nextChoice("time"),
  KeyR: () => nextChoice("weather"),
};

function whyEmpty({ shown, gone }, sandbox) {
  if (shown) return shown.size ? [] : ["Waiting for a frame", `${shown.client} is connected, and has sent none yet.`];
  if (sandbox && (!gone || gone === "sandbox")) return ["Starting the sandbox", sandbox.notice ?? "It is building a town."];
  const connect = gone ? `${gone} has disconnected. Connect it again` : "Connect Unreal, Unity or a Python client";
  return ["Waiting for an engine", `${connect} to ${backend.address}, and it shows here.`];
}

function showSession(session, sandbox, notices) {
  showSandbox(session?.client === "sandbox" && sandbox);
  showNotices([...notices, sandbox?.notice, ...(session?.notices ?? []), session?.status === "failed" && session.reason]);
  inspect(session);
  showScene(session);
  followSession(session);
}

on("up", (info) => {
  backend = info;
  $("backend").className = "up";
  setText($("backend-text"), `${info.renderer} · ${info.address}`);
  $("backend").title = `Paintover ${info.version}`;
});

on("down", (reason) => {
  $("backend").className = "";
  setText($("backend-text"), "Not connected");
  explain("Not connected", `${reason} This page reconnects by itself.`);
  showSession(null, null, []);
  if (snapshotsOwed) toast("The backend stopped answering before it confirmed the snapshot. Look for it in Review.", true);
  snapshotsOwed = 0;
});

on("status", ({ sessions, session, sandbox, notices }) => {
  const choice = showSessions(sessions);
  explain(...whyEmpty(choice, sandbox));
  // The details are of the session that was last asked for, which may not be the one that is chosen now.
  showSession(session?.id === choice.shown?.id ? session : null, sandbox, notices);
});

on("snapshot", () => (snapshotsOwed = Math.max(0, snapshotsOwed - 1)));
on("error", ({ text }) => {
  snapshotsOwed = 0;
  toast(text, true);
});

$("snapshot").onclick = snapshot;
addEventListener("keydown", (event) => {
  if (event.repeat || !isShortcut(event)) return;
  if (/^Digit[1-9]$/.test(event.code)) pickStyle(Number(event.code.at(-1)));
  SHORTCUTS[event.code]?.();
});
tabs(["session", "style"]);
tabs(["live", "review"], (name) => {
  want();
  if (name === "review") loadSnapshots();
});
connect();
