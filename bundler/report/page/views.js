// The views that are lists: roots, findings, changes and search results.

import { assetAt, assets, bundleNamed, bundles, bySize, changeOf, data, roots } from "./model.js";
import { assetLink, assetTable, bundleLink, bundleTable, bytesText, el, factList, figure } from "./parts.js";
import { named, prose, table } from "./parts.js";

const MOST_OTHERS = 8;

/** @param {HTMLElement} main */
export function showRoots(main) {
  const cells = (/** @type {Root} */ root) => [
    assetLink(root.asset),
    el("meter", { value: `${root.size}`, max: `${roots[0].size}`, "aria-hidden": "true" }),
    bytesText(root.size),
    figure(root.assets),
    figure(root.bundles),
    bytesText(root.download),
  ];
  const header = ["Heaviest first", "", "Loads", "Assets", "Bundles", "Download"];
  main.append(table("Roots", roots, cells, { header, first: 50 }));
}

/** @param {FindingRow} finding */
function findingCells([path, line, message, hint, others]) {
  const arrow = (/** @type {string} */ other) => el("div", {}, "↳ ", named(other));
  const rest = el("details", {}, el("summary", {}, `and ${figure(others.length - MOST_OTHERS)} more`));
  rest.addEventListener("toggle", () => rest.append(...others.slice(MOST_OTHERS).map(arrow)), { once: true });
  const what = el("div", {}, line === null ? "" : `line ${line}: `, prose(message));
  const more = others.slice(0, MOST_OTHERS).map(arrow);
  return [el("div", { title: data.sentences[hint] }, named(path), what, ...more, others.length > MOST_OTHERS ? rest : "")];
}

/** Findings that say the same of several files become one. @param {FindingRow[]} rows */
function grouped(rows) {
  /** @type {Map<unknown, FindingRow>} */
  const groups = new Map();
  for (const row of rows) {
    const key = row[4].length === 0 && row[2].includes("`") ? row[2] : row;
    if (!groups.get(key)?.[4].push(row[0])) groups.set(key, [row[0], row[1], row[2], row[3], [...row[4]]]);
  }
  return [...groups.values()];
}

/** @param {HTMLElement} main */
export function showFindings(main) {
  const contributor = (/** @type {string} */ name) => {
    const bundle = bundleNamed.get(name);
    return bundle && !assetAt.has(name) ? bundleLink(bundle) : named(name);
  };
  const verdictCells = (/** @type {Data["budgets"][0]} */ { passed, sentence, contributors }) => [
    el("div", {}, prose(sentence), ...contributors.map(([amount, name]) => el("div", {}, `↳ ${amount} `, contributor(name)))),
    el("b", { class: passed ? "passed" : "failed" }, passed ? "ok" : "over"),
  ];
  main.append(table("Budgets", data.budgets, verdictCells));
  for (const [title, rows] of data.findings) {
    const section = table(title, grouped(rows), findingCells, { first: 5 });
    const hint = rows[0][3];
    if (section && rows.every((row) => row[3] === hint)) {
      section.firstChild?.after(el("p", { class: "faint" }, "Hint: ", prose(data.sentences[hint])));
    }
    main.append(section);
  }
  if (data.findings.length === 0) main.append(el("section", {}, el("h3", {}, "No findings")));
  main.append(table("Not checked", data.not_checked, (sentence) => [prose(sentence)]));
}

/** @param {Node | string} name @param {Change} change */
function changeCells(name, { status, old_size: before, new_size: after }) {
  return [name, el("span", { class: status }, status), growth(after - before), bytesText(after)];
}

/** @param {number} bytes */
function growth(bytes) {
  return ["−", "", "+"][Math.sign(bytes) + 1] + bytesText(Math.abs(bytes));
}

/** @param {Changes["folders"][0]} folder */
function folderCells({ name, added, removed, changed, gained, lost }) {
  return [name || "./", figure(added), figure(removed), figure(changed), growth(gained - lost)];
}

/** @param {HTMLElement} main @param {Changes} changes */
export function showChanges(main, changes) {
  const columns = (/** @type {string} */ size) => ({ header: ["", "", "Change", size] });
  const bundleCells = (/** @type {[Change, string]} */ [change, why]) => {
    const bundle = bundleNamed.get(change.name);
    const files = (bundle?.assets ?? []).filter((asset) => changeOf.has(asset.path)).slice(0, MOST_OTHERS);
    const lines = [el("div", { class: "faint" }, why), ...files.map((asset) => el("div", {}, "↳ ", assetLink(asset)))];
    return changeCells(el("div", {}, bundle ? bundleLink(bundle) : change.name, ...lines), change);
  };
  main.append(
    el("h2", {}, changes.headline),
    factList(changes.facts),
    table("Folders", changes.folders, folderCells, { header: ["", "Added", "Removed", "Changed", "Change"], first: 5 }),
    table("Assets", changes.assets, (it) => changeCells(named(it.name), it), columns("Size")),
    table("Bundles", changes.bundles, bundleCells, columns("Stored")),
    table("Roots", changes.roots, (it) => changeCells(named(it.name), it), columns("Loads")),
    table("Renamed", changes.renamed, ({ from, to }) => [el("span", {}, `${from} → `, named(to))]),
    table("Moved to another bundle", changes.moved, ({ path, from, to }) => [
      el("div", {}, named(path), el("div", { class: "faint" }, `${from} → ${to}`)),
    ]),
  );
}

/** What has every word of `query` in its name, label or address. @param {HTMLElement} main @param {string} query */
export function showMatches(main, query) {
  const words = query.normalize().toLowerCase().replaceAll("\\", "/").split(/\s+/);
  const matches = (/** @type {string} */ name) => {
    const lower = name.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
  const byOtherName = new Set(data.names.filter(([, , name]) => matches(name)).map(([index]) => assets[index]));
  const found = bySize(assets.filter((asset) => matches(asset.path) || byOtherName.has(asset)));
  // A match in the file's own name is likelier meant than one in a folder's, or in a sidecar's.
  const isLikely = (/** @type {Asset} */ it) => !it.owner && matches(it.path.slice(it.path.lastIndexOf("/") + 1));
  const ranked = [...found.filter(isLikely), ...found.filter((it) => !isLikely(it))];
  main.append(assetTable("Assets", ranked, 20), bundleTable("Bundles", bundles.filter((it) => matches(it.name))));
  const removed = [...changeOf.values()].filter((it) => it.status === "removed" && matches(it.name));
  main.append(table("Removed", removed, (it) => [named(it.name), bytesText(it.old_size)]));
  if (main.children.length === 0) main.append(el("p", { role: "status" }, `Nothing matches “${query}”.`));
}
