// Looking up a node of a graph, to see its block in each period.

const nodes = await unpack(DATA.nodes);

function nodeStory(name) {
  const place = nodes.names.indexOf(name);
  const [first, last] = [nodes.rows.node.indexOf(place), nodes.rows.node.lastIndexOf(place)];
  const own = Object.entries(nodes.rows).map(([key, all]) => [key, all.slice(first, last + 1)]);
  const found = rowsOf(Object.fromEntries(own));
  const rows =
    DATA.periods?.map(
      (period) => found.find((row) => row.period === period) ?? { period, block: null, degree: 0 },
    ) ?? found;
  const none = (row) => (row.degree ? "It links at random." : "It has no edge.");
  const columns = [
    DATA.periods && { name: "Period", kind: "date", cell: (row) => row.period },
    { name: "Block", kind: "number", cell: (row) => row.block ?? "–" },
    { name: "Degree", kind: "number", cell: (row) => row.degree },
    {
      name: "The block’s best-connected nodes",
      cell: (row) => DATA.members[row.block] ?? none(row),
    },
  ];
  return [h("h3", {}, "Node ", h("bdi", {}, name)), sortedTable("node", columns, rows)];
}

// Calls `onchange` when another node is chosen, which the section has as `chosen`.
function nodeSection(onchange) {
  const story = h("div", { "aria-live": "polite" });
  const choose = (name) => {
    element.chosen = name;
    fill(story, nodeStory(name));
  };
  const field = nameField("Node", "Look up", nodes.names, (name) => {
    remember("node", name);
    choose(name);
    onchange();
  });
  const cut = `To stay small, this page knows the ${whole(nodes.names.length)} best-connected nodes. nodes.csv has all.`;
  const element = section(
    "Look up a node",
    h("div.controls", {}, field),
    nodes.names.length < nodes.total && note(cut),
    story,
  );
  if (nodes.names.includes(asked().get("node"))) choose(asked().get("node"));
  return element;
}
