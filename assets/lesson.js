// Steps through an exported lesson. It follows the player's code in one module, and lessons/offline.py writes its data.

const part = (id) => document.getElementById(id);
const packed = unpack(part("lesson").textContent).stream();
const lesson = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).json();
const videos = {};
const button = (label, onclick, more = {}) => element("button", { type: "button", onclick, ...more }, label);
let [shown, charts, guess] = [null, [], ""];

const placeNow = () => clamp(parseInt(location.hash.slice(1)) - 1 || 0, 0, lesson.screens.length - 1);

function go(by, choice = "") {
  guess = choice;
  location.hash = clamp(placeNow() + by, 0, lesson.screens.length - 1) + 1;
}

function showWords(place) {
  const [number, revealed] = [place >> 1, place % 2];
  const { title, question, answer, choices, correct, rules } = lesson.steps[number];
  const where = `${lesson.title}, ${number + 1} of ${lesson.steps.length}`;
  document.querySelector("h1").replaceChildren(title, element("small", {}, where));
  document.body.className = revealed ? "revealed" : "predicting";
  const verdict = revealed && correct ? `${guess && (guess === correct ? "Right: " : "Not so: ")}${correct}. ` : "";
  const words = element("span", { innerHTML: revealed ? answer : question });
  part("text").replaceChildren(element("b", {}, verdict), words, element("b", {}, rules && ` ${rules}`));
  part("choices").replaceChildren(...(revealed ? [] : choices.map((choice) => button(choice, () => go(1, choice)))));
  part("back").disabled = !place;
  part("next").disabled = place === lesson.screens.length - 1;
  part("next").textContent = revealed ? "Next" : rules ? "Hint" : "Reveal";
}

function showView({ note, figure, equation, cards = [], timelines = [] }, ...above) {
  charts.forEach((chart) => chart.close());
  const card = ({ picture, title, source, numbers }, at) => {
    const words = [element("b", {}, `${at + 1} ${title}`), element("small", {}, source), numbers];
    return element("figure", {}, element("img", { src: picture, alt: "" }), element("figcaption", {}, ...words));
  };
  const [ofFrame, overTime] = [element("div", { className: "of-frame" }), element("div")];
  part("view").replaceChildren(
    ...above,
    element("p", { className: "note", hidden: !note }, note ?? ""),
    element("div", { className: "cards" }, ...cards.map(card)),
    ofFrame,
    overTime,
    element("div", { className: "equation", innerHTML: equation ?? "" }),
  );
  charts = [...(figure ? [[ofFrame, figure]] : []), ...timelines.map((each) => [overTime, each])].map(([parent, spec]) => {
    const chart = new Chart(parent);
    chart.update(spec);
    return chart;
  });
}

function showRun(screen, place) {
  const { player: spec, video } = screen;
  videos[video] ??= URL.createObjectURL(unpack(lesson.videos[video], "video/mp4"));
  const player = (shown = new Player(part("screen")));
  player.update({
    ...spec,
    clip: { ...spec.clip, video: videos[video] },
    runs: spec.runs.map((run) => ({ ...run, track: lesson.tracks[run.track] })),
    layers: lesson.layersOf[place].map((key) => lesson.layers[key]),
  });
  const label = `This view is of frame ${spec.clip.start + spec.frame}. Go back to it`;
  const stale = button(label, () => player.seek(spec.frame), { id: "stale", hidden: true });
  const ofOneFrame = screen.figure || screen.cards.length;
  player.node.addEventListener("frame", ({ detail }) => (stale.hidden = !ofOneFrame || detail === spec.frame));
  showView(screen, stale);
}

function showToy({ rows, states }, chosen) {
  const state = states[chosen.join()];
  const row = ([label, options], at) => {
    const choose = (name) => () => showToy({ rows, states }, chosen.with(at, name));
    const buttons = options.map(([name, text]) => button(text, choose(name), { ariaPressed: name === chosen[at] }));
    return element("div", { className: "row" }, label, ...buttons);
  };
  shown.update(state.toy);
  showView({ ...state, note: "The points can be dragged in TrackLens itself." }, ...rows.map(row));
}

function showPlace() {
  const place = placeNow();
  const screen = lesson.screens[place];
  shown?.close();
  showWords(place);
  if (screen.player) return showRun(screen, place);
  shown = new Toy(part("screen"));
  showToy(screen, screen.chosen);
}

part("back").onclick = () => go(-1);
part("next").onclick = () => go(1);
addEventListener("keydown", (event) => {
  const by = { PageUp: -1, PageDown: 1 }[event.key];
  if (!by) return;
  event.preventDefault();
  go(by);
});
addEventListener("hashchange", showPlace);
showPlace();
