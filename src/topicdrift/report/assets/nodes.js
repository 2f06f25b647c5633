// Looking up a node of a graph.

const nodes = await unpack(DATA.nodes);

// Shows `storyOf(name)`, and calls `onchange` when another node is `chosen`, as the section has it.
function nodeSection(storyOf, onchange) {
  const story = h("div", { "aria-live": "polite" });
  const choose = (name) => {
    element.chosen = name;
    fill(story, h("h3", {}, "Node ", h("bdi", {}, name)), storyOf(name));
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
