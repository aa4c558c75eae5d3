// Keeps the address bar equal to what the page shows, with one history entry for each page visited.

if (!history.tracklens) {
  history.tracklens = {};
  // Streamlit clears the query before it switches pages. As an entry of its own, Back would land on that blank.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    if (new URL(url, location).pathname !== location.pathname) push(state, title, url);
  };
  // Streamlit takes a jump between two entries of one page for a plain rerun.
  addEventListener("popstate", () => location.pathname === history.tracklens.path && location.reload());
  // Streamlit sends the changes of one moment under the first one's fragment. Sent by a player inside a fragment, the
  // frame of a press would keep the pressed control from rerunning the page. This component is in none.
  addEventListener("tl-playback", ({ detail }) => history.tracklens.report("playback", detail));
}

export default function ({ data: { edition, query, path, session, player, plotly }, setStateValue }) {
  const known = history.tracklens;
  known.report = setStateValue;
  if (!known.session) import(new URL(player, location.origin)).then((module) => module.preloadPlotly(plotly));
  // After a long sleep or a restart, Streamlit starts a new session from the link that the tab first opened.
  if ((known.session ??= session) !== session) return location.reload();
  if (edition < known.edition || location.pathname.replace(/\/$/, "") !== path) return; // A late call.
  Object.assign(known, { edition, path: location.pathname });
  history.replaceState(history.state, "", location.pathname + (query ? `?${query}` : ""));
}
