// Shows what the address asks for, so that Back works and any view can be linked to.
//
// `page.rs` joins these modules into one by dropping their `import` lines. So each import is one line, without `as`,
// and no two modules have a top-level name in common.

import { assetDetail, bundleDetail, overview, overviewLink } from "./detail.js";
import { assetAt, assets, bundleNamed, bundles, data, totalSize } from "./model.js";
import { address, bytesText, counted, el, figure, link, route } from "./parts.js";
import { followTrace, showTimeline } from "./timeline.js";
import { showTreemap } from "./treemap.js";
import { showChanges, showFindings, showMatches, showRoots } from "./views.js";

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const [mainPane, detailPane, tabs] = [byId("main"), byId("detail"), byId("views")];
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const alerts = data.findings.reduce((sum, [, rows]) => sum + rows.length, data.budgets.filter((it) => !it.passed).length);
const previous = data.changes;

/** @type {{id: string, title: string, show: (main: HTMLElement) => void}[]} */
const views = [
  { id: "bundles", title: "By bundle", show: (main) => showTreemap(main, "bundles") },
  { id: "folders", title: "By folder", show: (main) => showTreemap(main, "folders") },
  { id: "roots", title: "Roots", show: showRoots },
  { id: "findings", title: `Findings (${figure(alerts)})`, show: showFindings },
];
if (previous) views.push({ id: "changes", title: "Changes", show: (main) => showChanges(main, previous) });
if (data.traces.length > 0) views.push({ id: "timeline", title: "Timeline", show: (main) => showTimeline(main, data.traces) });

/** Below this width the details stand under the main view, as in `style.css`. */
const narrow = matchMedia("(max-width: 52rem)");
const MOST_KEPT = 32;

/** What each pane shows now. @type {Map<HTMLElement, string>} */
const shown = new Map();
/** What a pane showed before, as the reader left it. @type {Map<string, {nodes: Node[], top: number, focus: Element | null}>} */
const kept = new Map();

/**
 * Shows what `key` stands for: as it was left, or else filled anew. The keyboard stays in the pane.
 * @param {HTMLElement} pane @param {unknown[]} parts @param {() => void} fillPane
 */
function update(pane, parts, fillPane) {
  const [old, key] = [shown.get(pane), JSON.stringify([pane.id, ...parts])];
  if (old === key) return false;
  const focus = pane.contains(document.activeElement) ? document.activeElement : null;
  const back = kept.get(key);
  kept.delete(key);
  if (old) kept.set(old, { nodes: [...pane.childNodes], top: pane.scrollTop, focus });
  if (kept.size > MOST_KEPT) kept.delete([...kept.keys()][0]);
  shown.set(pane, key);
  pane.replaceChildren(...(back?.nodes ?? []));
  if (!back) fillPane();
  pane.scrollTop = back?.top ?? 0;
  const next = back?.focus ?? pane.querySelector(".tile[tabindex], [type=range]") ?? pane;
  if (focus) /** @type {HTMLElement} */ (next).focus({ preventScroll: true });
  return true;
}

function render() {
  const { view: id, at, time, search = "", asset: path = "", bundle: name = "" } = route();
  const view = views.find((it) => it.id === id) ?? views[data.is_live ? views.length - 1 : 0];
  if (searchBox.value !== search) searchBox.value = search;
  const query = search.trim();
  views.forEach((it, index) => (tabs.children[index].ariaCurrent = it === view && !query ? "page" : null));
  // A moment that the reader has chosen stands still while the game goes on.
  const news = view.id === "timeline" && !time && data.traces[0][1].end;
  update(mainPane, query ? [query] : [view.id, at, time, news], () => (query ? showMatches(mainPane, query) : view.show(mainPane)));
  // Only a map depends on its size.
  mainPane.querySelector(".map")?.dispatchEvent(new Event("fit"));

  const [asset, bundle] = [assetAt.get(path), bundleNamed.get(name)];
  const hasChanged = update(detailPane, [path, name], () => {
    const unknown = el("p", { role: "status" }, `This build has no “${path || name}”.`);
    const details = asset ? assetDetail(asset) : bundle ? bundleDetail(bundle) : [unknown];
    detailPane.append(...(path || name ? [overviewLink(), ...details] : overview()));
  });
  if (hasChanged && (path || name) && narrow.matches) detailPane.scrollIntoView();
  for (const tile of mainPane.querySelectorAll("[data-path]")) {
    tile.classList.toggle("chosen", tile.getAttribute("data-path") === path);
  }
}

/** A search is one step of the history, however many keys it takes. @param {string} search */
function searchFor(search) {
  history[route().search && search ? "replaceState" : "pushState"](null, "", address({ search }));
  render();
}

/** Moves among the links of the search results, and from the first back to the box. @param {number} by */
function moveAmongResults(by) {
  /** @type {HTMLElement[]} */
  const stops = [searchBox, ...mainPane.querySelectorAll("a")];
  stops[stops.findIndex((it) => it === document.activeElement) + by]?.focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isSearching = event.target === searchBox;
  const isInResults = isSearching || (searchBox.value !== "" && mainPane.contains(document.activeElement));
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && !isSearching) searchBox.select();
  else if (event.key === "d" && !isSearching) detailPane.focus();
  else if (event.key === "m" && !isSearching) mainPane.focus();
  else if (event.key === "ArrowDown" && isInResults) moveAmongResults(1);
  else if (event.key === "ArrowUp" && isInResults) moveAmongResults(-1);
  else if (event.key === "Enter" && isSearching && searchBox.value.trim()) {
    mainPane.querySelector("a")?.click();
    detailPane.focus();
  } else if (event.key === "Escape" && searchBox.value) searchFor("");
  else if (event.key === "Escape") [...mainPane.querySelectorAll(/** @type {"a"} */ ("nav a"))].at(-2)?.click();
  else return;
  event.preventDefault();
}

document.title = `${data.title} · Baler report`;
byId("title").textContent = data.title;
byId("totals").textContent = [
  `${counted(assets.length, "asset")} in ${counted(bundles.length, "bundle")}`,
  `${bytesText(totalSize(assets))} of sources`,
  `${bytesText(data.stored)} stored`,
].join(" · ");
tabs.append(...views.map(({ id, title }) => link({ view: id, at: "", time: "", search: "" }, title)));
searchBox.addEventListener("input", () => searchFor(searchBox.value));
addEventListener("hashchange", render);
addEventListener("resize", render);
addEventListener("keydown", onKey);
render();
if (data.is_live) {
  followTrace(() => {
    const top = mainPane.scrollTop;
    render();
    mainPane.scrollTop = top;
  });
}
