// Lists the cases. The address's fragment is the only state: the controls and the list follow it.
// A backend's text, and the fragment's, is only ever set as text.

const PAGE_SIZE = 100;
const SELECTS = ["backend", "op", "verdict", "status", "rule"];

const byId = id => document.getElementById(id);
const form = document.querySelector("form");
const data = JSON.parse(byId("data").textContent);

const results = data.results.map(([backendAt, caseAt, findingAt]) => {
  const [backend, command] = data.backends[backendAt];
  const [id, op, options] = data.cases[caseAt];
  const [verdict, level, rule, status, lines, fault, gist] = data.findings[findingAt];
  return { backend, command, id, op, options, verdict, level, rule, status, lines, fault, gist };
});

// Choosing

const isFailure = result => !["pass", "unsupported"].includes(result.verdict);
const isMended = result => result.status === "now-passes";
const isNew = result => !["", "known", "fails", "now-passes"].includes(result.status);

function hasVerdict(result, verdict) {
  if (verdict === "notable") return isFailure(result) || isNew(result) || isMended(result);
  if (verdict === "failure") return isFailure(result);
  return verdict === "all" || verdict === result.verdict;
}

function textOf(result) {
  const { id, backend, verdict, level, lines } = result;
  result.text ??= [id, backend, verdict, level, ...lines.map(at => data.lines[at][1])]
    .join("\n")
    .toLowerCase();
  return result.text;
}

/** The results that pass every filter but the verdict's. */
function candidates(filters) {
  const words = filters.words?.toLowerCase().split(/\s+/) ?? [];
  const { backend, op, rule, status, fault, case: id } = filters;
  return results.filter(result =>
    (!backend || backend === result.backend)
    && (!op || op === result.op)
    && (!rule || rule === result.rule)
    && (!fault || Number(fault) === result.fault)
    && (!id || id === result.id)
    && (!status || status === result.status || (status === "new" && isNew(result)))
    && words.every(word => textOf(result).includes(word)));
}

// The address

const currentFilters = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function fragment(filters) {
  return `#${new URLSearchParams(Object.entries(filters).filter(([, value]) => value))}`;
}

function go(hash, { replace = false, typed = false } = {}) {
  const isSame = hash === (location.hash || "#");
  history[replace || isSame ? "replaceState" : "pushState"]({ typed }, "", hash);
  show();
}

// Showing

let matches = [];

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function show() {
  const filters = currentFilters();
  const pool = candidates(filters);
  // Whoever asks for something by name means it whatever its verdict.
  const isNamed = filters.case || filters.words?.trim() || filters.status;
  const verdict = filters.verdict || (isNamed ? "all" : "notable");
  matches = pool.filter(result => hasVerdict(result, verdict));
  showControls({ ...filters, verdict });

  const count = matches.length;
  const none = Object.keys(filters).length ? "No case matches." : "No case fails.";
  byId("count").value = count ? `${count} ${count > 1 ? "cases" : "case"}.` : none;
  const wider = byId("wider");
  const only = filters.case ?? (filters.fault && `fault ${filters.fault}`);
  wider.hidden = !only && count === pool.length;
  wider.href = fragment(only ? { backend: filters.backend } : { ...filters, verdict: "all" });
  wider.textContent = only
    ? `This is a link to ${only}. Show the other failures`
    : `Show ${pool.length - count} more, with other verdicts`;

  byId("list").replaceChildren();
  const entries = showMore(Math.max(Number(filters.shown) || 0, PAGE_SIZE));
  if (count === 1) entries[0].open = true;
}

function showControls(filters) {
  const words = filters.words ?? "";
  if (form.elements.words.value !== words) form.elements.words.value = words;
  for (const name of SELECTS) {
    const select = form.elements[name];
    const value = filters[name] ?? "";
    select.querySelector(".stray")?.remove();
    select.value = value;
    // Where nothing is new, only failures are notable. Any other stray is another report's.
    if (select.selectedIndex < 0 && name === "verdict" && value === "failure") select.value = "notable";
    if (select.selectedIndex < 0) {
      select.add(Object.assign(new Option(value, value, false, true), { className: "stray" }));
    }
  }
  const rules = new Set(candidates({ op: filters.op }).map(result => result.rule));
  for (const option of form.elements.rule.options) {
    option.hidden = Boolean(option.value) && !option.selected && !rules.has(option.value);
  }
}

/** Adds to the list, and returns the new entries. */
function showMore(count) {
  const list = byId("list");
  const entries = matches.slice(list.children.length, list.children.length + count).map(entry);
  list.append(...entries);
  const left = matches.length - list.children.length;
  byId("more").hidden = !left;
  byId("more").textContent = `Show ${Math.min(left, PAGE_SIZE)} more of the ${left} left`;
  return entries;
}

function entry(result) {
  const details = byId("case").content.firstElementChild.cloneNode(true);
  const part = selector => details.querySelector(selector);
  const isKnown = result.status === "known";
  const standing = isMended(result) ? ["now passes", "mended badge"]
    : isNew(result) ? ["new", "new"] : isKnown ? ["known", "known"] : null;
  const tone = result.verdict === "pass" ? "good"
    : !isFailure(result) ? "none" : isKnown ? "known" : "bad";
  part(".status").replaceWith(standing ? element("span", standing[0], `status ${standing[1]}`) : "");
  part(".verdict").replaceWith(element("span", result.verdict, `verdict ${tone}`));
  part(".id").textContent = result.id;
  part(".muted").textContent = `${result.backend} · ${result.level}`;
  part(".gist").textContent = result.gist;

  const lines = new Map(result.lines.map(at => data.lines[at]));
  const command = lines.get("rerun") ?? `${result.command} ${result.options}`;
  for (const [label, text] of lines.set("rerun", command)) {
    part("dl").append(element("dt", label), label === "items" ? items(text) : element("dd", text));
  }
  const link = new URL(fragment({ backend: result.backend, case: result.id }), location).href;
  part(".copy-command").onclick = () => copy(command, part("output"));
  part(".copy-link").onclick = () => copy(link, part("output"));
  return details;
}

function items(text) {
  const table = element("dd", "", "items");
  for (const line of text.split("\n")) {
    table.append(line.endsWith("<- differs") ? element("mark", line) : line, "\n");
  }
  return table;
}

async function copy(text, output) {
  try {
    await navigator.clipboard.writeText(text);
    output.value = "Copied.";
  } catch { // a page that is served without TLS has no clipboard
    const code = element("code", text);
    output.replaceChildren("Press Ctrl+C to copy: ", code);
    getSelection().selectAllChildren(code);
  }
}

function focusOnList() {
  const target = currentFilters().case && byId("list").querySelector("summary");
  (target || byId("cases-heading")).focus({ preventScroll: true });
  byId("cases-heading").scrollIntoView();
}

function reveal(place) {
  for (let part = place; part; part = part.parentElement.closest("details")) part.open = true;
  const target = place.querySelector("summary, h2, h3");
  if (target.tagName !== "SUMMARY") target.tabIndex = -1;
  target.focus({ preventScroll: true });
  place.scrollIntoView();
}

// Events

const links = [...document.querySelectorAll("a[href^='#'], #wider")];

for (const [origin, link] of links.entries()) {
  link.addEventListener("click", event => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.replaceState({ origin }, ""); // for Back to return to
    const place = byId(link.hash.slice(1));
    if (!place) go(link.hash || "#");
    if (!place || place.id === "cases") focusOnList();
    else reveal(place);
  });
}

form.addEventListener("input", event => {
  const { name, value } = event.target;
  const typed = name === "words"; // Back undoes a whole search, not a letter
  const filters = { ...currentFilters(), [name]: value, shown: "", fault: "" };
  if (name !== "backend") filters.case = ""; // a case can be followed from backend to backend
  go(fragment(filters), { typed, replace: typed && history.state?.typed });
});
form.addEventListener("submit", event => event.preventDefault());
form.elements.clear.addEventListener("click", () => go("#"));
byId("more").addEventListener("click", () => {
  showMore(PAGE_SIZE)[0].querySelector("summary").focus();
  const shown = byId("list").children.length;
  history.replaceState(history.state ?? {}, "", fragment({ ...currentFilters(), shown }));
});

// A browser would restore the place before the parts that were open, and so miss it.
addEventListener("pagehide", () => {
  const open = [...document.querySelectorAll("details")].flatMap((each, at) => each.open ? [at] : []);
  try {
    sessionStorage.setItem("place", JSON.stringify({ address: location.href, open, top: scrollY }));
  } catch { // a viewer may allow no storage
  }
});

function returnToPlace() {
  if (performance.getEntriesByType("navigation")[0]?.type !== "reload") return;
  try {
    const { address, open, top } = JSON.parse(sessionStorage.getItem("place"));
    if (address !== location.href) return;
    document.querySelectorAll("details").forEach((each, at) => { each.open = open.includes(at); });
    scrollTo({ top });
  } catch {
  }
}

for (const button of document.querySelectorAll("#matrix button")) {
  button.addEventListener("click", () => {
    const isOpen = button.getAttribute("aria-expanded") !== "true";
    button.setAttribute("aria-expanded", isOpen);
    for (const row of button.closest("tbody").querySelectorAll(".rule")) row.hidden = !isOpen;
  });
}

// A browser leaves a link where it is if any of it shows, even under a table's first column.
for (const table of document.querySelectorAll("table")) {
  table.addEventListener("keyup", event => {
    if (event.key === "Tab") event.target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

/** After a load, Back, Forward or a pasted link. */
function arrive() {
  show();
  if (history.state?.origin !== undefined) links[history.state.origin]?.focus({ preventScroll: true });
  else if (!history.state && location.hash) {
    const place = byId(location.hash.slice(1));
    if (place?.querySelector("summary, h2, h3")) reveal(place);
    else focusOnList();
  }
}

addEventListener("popstate", arrive);
form.hidden = false;
arrive();
returnToPlace();
