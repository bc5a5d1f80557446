"use strict";
const PAGE = 25;
const $ = (id) => document.getElementById(id);
const { scores, dialogues } = JSON.parse($("data").textContent);
const percent = (fraction) => (fraction == null ? "–" : (100 * fraction).toFixed(1));

// Text only ever enters the page through append, so markup in it stays text.
function build(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}
const html = (tag, className, ...children) => build(document.createElement(tag), { class: className }, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const card = (title, ...children) => html("div", "card", html("h3", "", title), ...children);
const row = (cells, className = "", tag = "td") => html("tr", className, ...cells.map((c) => html(tag, "", c ?? "–")));
const table = (headings, rows) => html("table", "", row(headings, "", "th"), ...rows);

function linePlot(points, ticks, label, diagonal) {
  const [low, high] = [ticks[0], Math.max(ticks.at(-1), ...points.map((p) => p.x), ticks[0] + 1)];
  const x = (value) => 30 + (300 * (value - low)) / (high - low);
  const y = (value) => 160 - 150 * value;
  return svg(
    "svg", { viewBox: "0 0 340 192", role: "img", "aria-label": `Accuracy by ${label}` },
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((level) => [
      svg("line", { x1: 30, x2: 330, y1: y(level), y2: y(level) }),
      svg("text", { x: 25, y: y(level) + 3, "text-anchor": "end" }, 100 * level),
    ]),
    ...ticks.map((tick) => svg("text", { x: x(tick), y: 174, "text-anchor": "middle" }, tick)),
    svg("text", { x: 180, y: 189, "text-anchor": "middle" }, label),
    diagonal ? svg("line", { class: "ideal", x1: x(low), y1: y(0), x2: x(high), y2: y(1) }) : "",
    svg("polyline", { points: points.map((p) => `${x(p.x)},${y(p.y)}`).join(" ") }),
    ...points.map((p) => svg(
      "circle", { cx: x(p.x), cy: y(p.y), r: 1.5 + 3 * Math.sqrt(p.count / Math.max(...points.map((q) => q.count))) },
      svg("title", {}, `${percent(p.y)}% of ${p.count}`),
    )),
  );
}

function slotPlot() {
  const ranked = Object.entries(scores.by_slot).sort((a, b) => a[1].f1 - b[1].f1);
  return svg(
    "svg", { viewBox: `0 0 340 ${14 * ranked.length + 16}`, role: "img", "aria-label": "F1 and accuracy by slot" },
    svg("text", { x: 290, y: 9, "text-anchor": "end" }, "F1"),
    svg("text", { x: 340, y: 9, "text-anchor": "end" }, "accuracy"),
    ...ranked.map(([slot, own], at) => svg(
      "g", { transform: `translate(0 ${14 * at + 14})` },
      svg("title", {}, slot),
      svg("text", { x: 128, y: 9, "text-anchor": "end" }, slot.length > 24 ? `…${slot.slice(-23)}` : slot),
      svg("rect", { x: 134, y: 1, height: 9, rx: 2, width: 126 * own.f1 }),
      svg("text", { x: 290, y: 9, "text-anchor": "end" }, percent(own.f1)),
      svg("text", { x: 340, y: 9, "text-anchor": "end" }, percent(own.accuracy)),
    )),
  );
}

function showFigures() {
  const diagnostic = scores.signature.includes("previous:gold") ? " Diagnostic: each turn started from the gold state." : "";
  $("scope").append(`${scores.turns} turns in ${scores.dialogues} dialogues.${diagnostic} `, html("code", "", scores.signature));
  const titles = {
    joint_goal_accuracy: "Joint goal accuracy", slot_accuracy: "Slot accuracy",
    slot_f1: "Slot F1", change_accuracy: "Change accuracy",
  };
  for (const [name, title] of Object.entries(titles)) {
    const interval = `95% interval ${scores.intervals[name].map(percent).join(" to ")}`;
    $("figures").append(card(title, html("div", "big", percent(scores[name])), html("div", "note", interval)));
  }
}

function showPlots() {
  const depths = scores.by_depth.filter((own) => own.turns)
    .map((own) => ({ x: own.turn, y: own.joint_goal_accuracy, count: own.turns }));
  const step = Math.ceil(scores.by_depth.length / 10);
  const ticks = scores.by_depth.map((own) => own.turn).filter((_, at) => at % step === 0);
  const calibration = scores.calibration;
  const reliability = calibration
    ? card(
      `Reliability (calibration error ${calibration.expected_calibration_error.toFixed(3)})`,
      linePlot(calibration.bins.map((b) => ({ x: 100 * b.confidence, y: b.accuracy, count: b.values })),
        [0, 25, 50, 75, 100], "confidence", true),
    )
    : card("Reliability", html("p", "note", "These predictions have no confidences. Track with --details to get them."));
  const bySlot = card("By slot, weakest first", slotPlot());
  bySlot.classList.add("tall");
  const domains = Object.entries(scores.by_domain).map(([name, own]) => row([name, percent(own.joint_goal_accuracy), own.turns]));
  const others = [
    ...Object.entries(scores.by_closedness ?? {}).map(([name, own]) => [`${name.replace("_", "-")} joint accuracy`, percent(own)]),
    ...Object.entries(scores.by_novelty ?? {}).map(([name, own]) => [`${name} values found`, `${percent(own.accuracy)} of ${own.values}`]),
    ...Object.entries(scores.diagnostics).map(([name, own]) => [name.replaceAll("_", " "), percent(own)]),
    ...(scores.out_of_reach == null ? [] : [["gold values out of reach", scores.out_of_reach]]),
  ];
  $("plots").append(
    card("Joint goal accuracy by turn depth", linePlot(depths, ticks, "turn")), reliability, bySlot,
    domains.length ? card("By domain", table(["Domain", "Joint accuracy", "Turns"], domains)) : "",
    others.length ? card("By kind", html("table", "", ...others.map((cells) => row(cells)))) : "",
  );
}

function showErrors() {
  for (const [kind, { count, commonest }] of Object.entries(scores.errors)) {
    const rows = commonest.map((error) => {
      const link = html("button", "", error.slot);
      link.onclick = () => {
        [$("slot").value, $("kind").value, $("search").value] = [error.slot, kind, ""];
        filter();
        $("browser").scrollIntoView();
      };
      return row([link, error.gold, error.predicted, error.count]);
    });
    const title = `${kind[0].toUpperCase()}${kind.slice(1)} (${count})`;
    $("errors").append(card(title, rows.length ? table(["Slot", "Gold", "Predicted", "Times"], rows) : "None."));
    $("kind").append(new Option(kind));
  }
  $("kind").append(new Option("right or wrong", "all"));
  $("slot").append(...Object.keys(scores.by_slot).map((slot) => new Option(slot, slot)));
}

// Evidence counts code points, as Python does.
function marked(text, quotes) {
  const characters = Array.from(text);
  const parts = [];
  let done = 0;
  for (const { start, end, slot } of quotes.sort((a, b) => a.start - b.start)) {
    if (!(start >= done)) continue;
    const mark = html("mark", "", characters.slice(start, end).join(""));
    mark.title = slot;
    parts.push(characters.slice(done, start).join(""), mark);
    done = end;
  }
  return [...parts, characters.slice(done).join("")];
}

function turnViews(turns) {
  const first = turns.findIndex((turn) => !turn.right);
  const quotes = turns.flatMap((turn) => turn.rows).filter((r) => r.evidence?.text).map((r) => ({ ...r.evidence, slot: r.slot }));
  return turns.map((turn, at) => {
    const said = (text, role) => marked(text, quotes.filter((q) => q.quoted_turn === at && q.role === role));
    const rows = turn.rows.map((r) => row(
      [r.slot, r.gold || null, r.predicted && r.predicted + (r.confidence == null ? "" : ` (${Math.round(100 * r.confidence)}%)`), r.error ?? "✓"],
      `${r.error ? "wrong" : ""} ${r.new ? "" : "carried"}`,
    ));
    return html(
      "div", `turn ${turn.right ? "" : "wrong"} ${at === first ? "first" : ""}`,
      html("div", "",
        html("div", at === first ? "note flag" : "note", `Turn ${at + 1}${at === first ? ": first wrong turn" : ""}`),
        html("p", "system", ...said(turn.system, "assistant")), html("p", "", ...said(turn.user, "user"))),
      rows.length ? table(["Slot", "Gold", "Predicted", ""], rows) : "",
    );
  });
}

function dialogueView({ id, turns }, open) {
  const right = turns.filter((turn) => turn.right).length;
  const view = html("details", "", html("summary", "", id, html("span", "note", `${right} of ${turns.length} turns right`)));
  const fill = () => view.children.length === 1 && view.append(...turnViews(turns));
  view.ontoggle = fill;
  view.open = open;
  if (open) fill();
  return view;
}

let matching = [];
function showMore() {
  const shown = $("dialogues").children.length;
  $("dialogues").append(...matching.slice(shown, shown + PAGE).map((each, at) => dialogueView(each, !shown && !at)));
  $("more").hidden = shown + PAGE >= matching.length;
}

function filter() {
  const [slot, kind, search] = [$("slot").value, $("kind").value, $("search").value.toLowerCase()];
  const fits = (r) => (!slot || r.slot === slot) && (kind === "all" || (kind === "any" ? r.error : r.error === kind));
  const turnFits = (turn) => turn.rows.some(fits) || (!slot && kind === "any" && !turn.right);
  matching = dialogues.filter((each) => {
    each.text ??= [each.id, ...each.turns.flatMap((turn) => [turn.system, turn.user])].join("\n").toLowerCase();
    return each.text.includes(search) && ((!slot && kind === "all") || each.turns.some(turnFits));
  });
  $("count").textContent = `${matching.length} of ${dialogues.length} dialogues`;
  $("dialogues").replaceChildren();
  showMore();
}

showFigures();
showPlots();
showErrors();
$("filters").oninput = filter;
$("filters").onsubmit = (event) => event.preventDefault();
$("more").onclick = showMore;
filter();
