// All groups: who uses which topics, and a way to each one's page.

const NO_GROUP = "No group is chosen. Add one above.";

// For each topic the group that leans to it most. The view's first sentence tells of the first.
const leanings = () =>
  peculiar(topics.flatMap((topic) => peculiar(sizeable(usesOf(topic))).slice(0, 1)));

function sharedSection(leaningUses) {
  const length = Math.min(6, Math.ceil(topics.length / 2));
  const leaningTopics = leaningUses.slice(0, length).map((use) => byId[use.topic]);
  const shared = largest(topics, (topic) => -DATA.groups.unevenness[topic.topic])
    .filter((topic) => !leaningTopics.includes(topic))
    .slice(0, length);
  const range = (topic) => {
    const shares = usesOf(topic)
      .slice(0, 10)
      .map((use) => use.share);
    const among = `the ${shares.length} ${groups.length > shares.length ? "largest " : ""}groups`;
    return `${percent(Math.min(...shares))} to ${percent(Math.max(...shares))} in ${among}`;
  };
  const owner = (topic) => {
    const use = leaningUses[leaningTopics.indexOf(topic)];
    return [groupLink(use.group), `: ${against(use)}`];
  };
  return section(
    "Peculiar and shared",
    h(
      "div.columns",
      {},
      ranking(
        "Most peculiar to one group",
        `Ordered ${GAP_ORDER}.`,
        leaningTopics,
        owner,
        "None stands out.",
      ),
      ranking(
        "Spread most evenly",
        `Ordered by how nearly all groups use it alike.`,
        shared,
        range,
        "There is no other topic.",
      ),
    ),
  );
}

function heatSection() {
  const rows = () =>
    across.current().flatMap((group) => down.current().map((topic) => group.uses[topic.place]));
  const chart = () => {
    const sorted = across.place() && (order.chosen === groups ? " by size" : " from A to Z");
    return holding(DATA.charts.groups, across.place() + sorted, down.place());
  };
  const redraw = () => drawn.show(rows(), chart());
  const orders = [
    ["Largest groups first", groups],
    groups.length > 10 && [
      "A to Z",
      [...groups].sort((a, b) => collator.compare(a.group, b.group)),
    ],
  ];
  const order = toggle("heat-order", "Order of groups", orders.filter(Boolean), (some) =>
    across.turnTo(some),
  );
  const across = pager(
    "heat-groups",
    "Groups",
    order.chosen,
    narrow() ? 10 : innerWidth < 950 ? 20 : 40,
    redraw,
  );
  const down = pager("heat-topics", "Topics", bySize, topics.length <= 50 ? 50 : 40, redraw);
  const drawn = figure("heat", chart(), rows(), {
    controls: [order, across, down],
    link: addressOf,
    headLink: groupOf,
  });
  return section("Topics by group", drawn);
}

async function compareSection(usual) {
  const profiles = h("div.columns.profiles");
  const profile = (name) => {
    const { uses, documents } = groupNamed.get(name);
    const favoured = peculiar(uses)
      .slice(0, 3)
      .map((use) => byId[use.topic]);
    return h(
      "div",
      {},
      h("h3", {}, groupLink(name), " ", h("small", {}, count(documents, "document"))),
      favoured.length
        ? topicList(favoured, (one) => against(uses[one.place]), false)
        : note("It clearly favours no topic."),
    );
  };
  const leaning = usual ? [usual.group] : [];
  const first = [...new Set([...leaning, ...groupNames])].slice(0, narrow() ? 3 : 6);
  const picker = groupPicker("compare", groupNames, first, refresh, lackingGroup);
  const options = bySize.map((one) => [one.name, one]);
  const which = menu("compare-topic", "Topic", options, byId[usual?.topic] ?? bySize[0], refresh);
  const drawn =
    DATA.timed &&
    figure("compare", DATA.charts.comparison, [], { controls: which, link: groupOf, empty: NO_GROUP });
  async function refresh() {
    fill(profiles, picker.chosen.map(profile));
    if (!drawn) return;
    const topic = which.chosen;
    const shares = await cellSharesOf(topic);
    if (topic !== which.chosen) return;
    const chart = holding(titled(DATA.charts.comparison, topic), picker.chosen.join(", "));
    drawn.show(comparisonRows(topic, shares, picker.chosen), chart);
  }
  await refresh();
  const order = orderLine(`Each group’s topics are ordered ${GAP_ORDER}.`);
  return section("Compare groups", h("div.controls", {}, picker), order, profiles, drawn);
}

function groupTable() {
  const leaning = (group) => peculiar(group.uses)[0];
  const about = (use) => (use ? [topicLink(byId[use.topic]), h("small", {}, against(use))] : "–");
  const columns = [
    {
      name: "Group",
      kind: "name",
      by: (group) => group.group,
      cell: (group) => groupLink(group.group),
    },
    {
      name: "Documents",
      kind: "number",
      by: (group) => group.documents,
      cell: (group) => whole(group.documents),
    },
    { name: "Most peculiar to it", cell: (group) => about(leaning(group)) },
  ];
  return sortedTable("list", columns, groups, {
    order: "Most documents first.",
    size: 10,
    nouns: "Groups",
  });
}

const openGroup = (name) => (location.hash = groupAddress(name));
const groupFinder = () =>
  h(
    "div.controls",
    {},
    nameField("Find a group", "Open", groupNames, openGroup, lackingGroup),
  );

async function groupsView() {
  await withGroups();
  const leaningUses = leanings();
  const [use] = leaningUses;
  return [
    h("h1", {}, `How ${count(DATA.groups.total, "group")} differ`),
    h(
      "p.lede",
      {},
      use
        ? [
            `The widest gap for a topic${sizeableNote} is in the leaning of `,
            groupLink(use.group),
            " to ",
            topicLink(byId[use.topic]),
            `. It takes ${percent(use.share)} of that group’s average document, against ${percent(use.usual)} ${USUAL}.`,
          ]
        : `No leaning to a topic is beyond chance${sizeableNote}.`,
    ),
    DATA.timed &&
      note(
        "A group is set against all documents of its own periods, its own among them. So one that has its periods to itself leans to nothing.",
      ),
    groups.length < DATA.groups.total &&
      note(
        `To stay small, this page holds the ${whole(groups.length)} largest groups. The exported tables hold all.`,
      ),
    groupFinder(),
    topics.length > 1 && sharedSection(leaningUses),
    section("Each group", groupTable()),
    heatSection(),
    await compareSection(use),
  ];
}
