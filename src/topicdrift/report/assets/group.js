// One group: what is peculiar to it, and how that changed.

function peculiarSection(group, uses) {
  const share = (name, by) => ({
    name,
    kind: "number",
    by,
    cell: (use) => percent(by(use)),
  });
  const quotes = ({ topic }) => {
    const href = addressWith({ [`topic-${topic}`]: "", by: group.group, to: "quotations" });
    return DATA.hasText && h("small", {}, h("a", { href }, "Its quotations"));
  };
  const columns = [
    topicColumn((use) => byId[use.topic], quotes),
    share("Its share", (use) => use.share),
    share(DATA.timed ? "In its periods" : "Overall", (use) => use.usual),
    { name: "Gap", kind: "number", by: gapOf, cell: (use) => points(gapOf(use)) },
  ];
  const order = `Ordered ${GAP_ORDER}.`;
  return section(
    "What is peculiar to it",
    sortedTable("peculiar", columns, uses, { order, size: 10, nouns: "Topics" }),
    note(
      `A topic is listed if the 95% interval of the group’s share lies above the share ${USUAL}. Gaps are in percentage points. `,
      DATA.timed &&
        "Each period is weighed as the group wrote in it.",
    ),
  );
}

function groupErasSection({ eras }) {
  const era = ({ first, last, documents, topics: ids, shares, usual }) => {
    const some = ids.map((id) => byId[id]);
    const about = (topic) => {
      const at = some.indexOf(topic);
      return `${percent(shares[at])}, against ${percent(usual[at])}`;
    };
    return h(
      "div",
      {},
      h("h3", {}, spanOf(first, last), " ", h("small", {}, count(documents, "document"))),
      some.length ? topicList(some, about, false) : note("No topic clearly sets it apart."),
    );
  };
  return section(
    eras.length > 1 ? "How that changed" : "Beside others of its time",
    orderLine(
      "The topics that set it apart from all documents of the same periods, the widest gap first.",
    ),
    h("div.columns.ages", {}, eras.map(era)),
  );
}

async function groupCurves(group, uses) {
  const lists = [
    ["Peculiar to it", uses],
    [
      "Largest in it",
      largest(topics, (topic) => group.uses[topic.place].share).map(
        (topic) => group.uses[topic.place],
      ),
    ],
  ].filter(([, some]) => some.length);
  const chart = { ...DATA.charts.group, title: `Topics over time in ${group.group}` };
  const choice = toggle("curves", "Topics shown", lists, (some) => pages.turnTo(some));
  const pages = pager("curves-from", "Topics", choice.chosen, narrow() ? 3 : 6, draw);
  const drawn = figure("curves", chart, [], { controls: [choice, pages], link: addressOf });
  let latest = null;
  async function draw() {
    const some = (latest = pages.current().map((use) => byId[use.topic]));
    const shares = await Promise.all(some.map(cellSharesOf));
    const rows = (topic, at) =>
      comparisonRows(topic, shares[at], [group.group]).map((row) => ({
        topic: topic.topic,
        label: topic.name,
        ...row,
      }));
    const [kind] = lists.find((list) => list[1] === choice.chosen);
    if (some === latest)
      drawn.show(some.flatMap(rows), holding(chart, kind.toLowerCase(), pages.place()));
  }
  await draw();
  return section(
    "Its topics over time",
    orderLine("Ordered by the gap, or by the group’s share."),
    drawn,
  );
}

async function groupView(group) {
  await withGroups();
  const uses = peculiar(group.uses);
  const positions = [...group.cells.keys()];
  const [first, last] = [positions[0], positions.at(-1)].map((at) => periods[at].period);
  const when = first === last ? `, in ${first}` : `, from ${first} to ${last}`;
  return [
    h("p.kicker", {}, h("span", {}, "Group"), h("a", { href: "#groups" }, "All groups")),
    h("h1", {}, h("bdi", {}, group.group)),
    h(
      "p.lede",
      {},
      `It has ${count(group.documents, "document")}${DATA.timed ? when : ""}. `,
      uses.length
        ? ["It leans most to ", topicLink(byId[uses[0].topic]), `: ${against(uses[0])}.`]
        : "It clearly favours no topic.",
    ),
    groupFinder(),
    uses.length > 0 && peculiarSection(group, uses),
    DATA.timed && [groupErasSection(group), await groupCurves(group, uses)],
  ];
}
