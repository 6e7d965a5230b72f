// Which session the page shows. It never moves to another client's by itself, since keys act on the one that is shown.

import { $, make, redraw, stored } from "./dom.js";
import { on } from "./api.js";
import { watch } from "./stage.js";

// `newest` is the highest number that any session had while the watched one was there.
let watched = stored(sessionStorage, "watched"), run = null, justLoaded = true, listed = [];

const label = ({ id, client, mode, level, size }) =>
  [`#${id} ${client}`, level, size?.join(" × "), mode].filter(Boolean).join(" · ");

function choose({ id, client }) {
  watched = { run, id, client, newest: Math.max(...listed.map((session) => session.id)) };
  sessionStorage.setItem("watched", JSON.stringify(watched));
  watch(id);
}

/** Returns the session to show, and if there is none, the name of the client that has gone. */
export function showSessions(sessions) {
  listed = sessions;
  if (watched && watched.run !== run) watched = { ...watched, run, id: null, newest: 0 };
  // An editor opens a new session each time that play starts.
  const isSuccessor = ({ id, client }) => client === watched?.client && id > watched.newest;
  let shown = sessions.find(({ id }) => id === watched?.id) ?? sessions.findLast(isSuccessor);
  if (!shown && justLoaded) watched = null;
  if (!watched) shown = sessions.at(-1);
  justLoaded = false;
  if (shown) choose(shown);
  const gone = shown ? null : watched?.client;
  redraw($("sessions"), [sessions, gone], () => [
    ...(gone ? [make("option", { value: "", disabled: true }, `${gone} · disconnected`)] : []),
    ...sessions.map((session) => make("option", { value: session.id }, label(session))),
  ]);
  $("sessions").hidden = !sessions.length;
  if ($("sessions").value !== `${shown?.id ?? ""}`) $("sessions").value = shown?.id ?? "";
  const others = shown ? [] : sessions;
  const offer = (session) => make("button", { onclick: () => choose(session) }, `Watch ${label(session)}`);
  redraw($("other-sessions"), others, () => others.map(offer));
  return { shown, gone };
}

on("up", (backend) => (run = backend.run));
on("down", () => {
  $("sessions").hidden = true;
  redraw($("other-sessions"), [], () => []);
});
$("sessions").onchange = ({ target }) => {
  choose(listed.find(({ id }) => id === Number(target.value)));
  target.blur();
};
