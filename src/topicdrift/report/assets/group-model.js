// The groups as topics_page.py describes them, and the one rule for what is peculiar to one.

const groups = DATA.groups ? rowsOf(DATA.groups.shown) : [];
const groupNames = groups.map((group) => group.group);
const groupNamed = new Map(groups.map((group) => [group.group, group]));
let groupsOpened = null;
let countedCells = null; // by period, those with documents that count

// Gives each group its `uses` of every topic, its `cells` by period, and its `eras`.
async function openGroups() {
  const parts = ["pairs", "cells", "eras"].map((name) => unpack(DATA.groups[name]));
  const [pairs, places, spans] = (await Promise.all(parts)).map(rowsOf);
  places.forEach((cell, at) => (cell.at = at));
  const cells = grouped(places, (cell) => cell.group);
  countedCells = grouped(
    places.filter((cell) => cell.size > 0),
    (cell) => cell.period,
  );
  const eras = grouped(spans, (era) => era.group);
  groups.forEach((group, at) => {
    group.cells = new Map(cells.get(group.code).map((cell) => [cell.period, cell]));
    group.eras = eras.get(group.code);
    group.uses = topics.map(({ topic, name, place }) => {
      const { share, usual, marked } = pairs[at * topics.length + place];
      const lift = Number((share / usual || 0).toPrecision(4));
      return {
        group: group.group,
        topic,
        label: name,
        share,
        usual,
        lift,
        documents: group.documents,
        marked,
      };
    });
  });
}

const withGroups = () => DATA.groups && (groupsOpened ??= openGroups());
const usesOf = (topic) => groups.map((group) => group.uses[topic.place]);
// A use's `usual` is the share in all documents, with each period weighed as the group wrote in it.
const USUAL = DATA.timed ? "in all documents of its periods" : "overall";
const gapOf = (use) => use.share - use.usual;
const GAP_ORDER = `by the gap to the share ${DATA.timed ? "in the group’s periods" : "overall"}, widest first`;
// The uses that are clearly above the usual, in GAP_ORDER.
const peculiar = (uses) =>
  largest(
    uses.filter((use) => use.marked),
    gapOf,
  );

// Between groups, a few documents on one subject would always win.
const SIZEABLE = groups.filter((group) => group.documents >= 10).length > 1 ? 10 : 0;
const sizeable = (uses) => uses.filter((use) => use.documents >= SIZEABLE);
const sizeableNote = groups.some((group) => group.documents < SIZEABLE)
  ? ` among groups with ${SIZEABLE} documents or more`
  : "";

const mainGroups = (topic) =>
  largest(usesOf(topic), (use) => use.share * use.documents).map((use) => use.group);
const against = (use) => `${percent(use.share)}, against ${percent(use.usual)} ${USUAL}`;
const groupAddress = (name) => addressWith({ group: name });
const groupLink = (name) =>
  groupNamed.has(name)
    ? h("a", { href: groupAddress(name) }, h("bdi", {}, name))
    : h("bdi", {}, name);
const allGroupNames = DATA.groups?.names ? await unpack(DATA.groups.names) : groupNames;
// Why a group that was typed is not among `offered`, if it is one at all.
function lackingGroup(typed, offered = groupNames) {
  const name = allGroupNames.find((other) => nameKey(other) === nameKey(typed));
  if (name === undefined || offered.includes(name)) return null;
  return groupNamed.has(name)
    ? `${name} writes too little on this topic to show its words.`
    : `To stay small, this page holds only the largest groups, and not ${name}.`;
}
const groupOf = (row) => groupNamed.has(row.group) && groupAddress(row.group);
const cellSharesOf = (topic) => unpack(DATA.groups.cellShares[topic.topic]);
const shareIn = (cell, cellShares) =>
  cellShares[cell.at] / (DATA.groups.units * Math.sqrt(cell.documents));

// The twin of `Findings.comparison`.
function comparisonRows(topic, cellShares, names) {
  return names.flatMap((group) =>
    topic.rows.map(({ period, position, share: overall, thin }, at) => {
      const cell = groupNamed.get(group).cells.get(at);
      const share = cell && overall !== null ? shareIn(cell, cellShares) : null;
      return {
        group,
        period,
        position,
        share,
        documents: cell?.documents ?? 0,
        overall: thin ? null : overall,
      };
    }),
  );
}
