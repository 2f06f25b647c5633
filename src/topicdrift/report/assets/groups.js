// Groups: who uses which topics, and when.

const groups = DATA.groups ? rowsOf(DATA.groups.shown) : [];
const groupNames = groups.map((group) => group.group);
const groupNamed = new Map(groups.map((group) => [group.group, group]));
let groupsOpened = null;

// Gives each group its `uses` of every topic and its `cells` by period.
async function openGroups() {
  const pairs = rowsOf(await unpack(DATA.groups.pairs));
  const places = rowsOf(await unpack(DATA.groups.cells)).map((cell, at) => ({ ...cell, at }));
  const cells = grouped(places, "group");
  groups.forEach((group, at) => {
    group.cells = new Map(cells.get(group.code).map((cell) => [cell.period, cell]));
    group.uses = topics.map(({ topic, name, share: overall, place }) => {
      const { share, marked } = pairs[at * topics.length + place];
      const lift = Number((share / overall || 0).toPrecision(4));
      return {
        group: group.group,
        topic,
        label: name,
        share,
        lift,
        documents: group.documents,
        marked,
      };
    });
  });
}

const withGroups = () => DATA.groups && (groupsOpened ??= openGroups());
const usesOf = (topic) => groups.map((group) => group.uses[topic.place]);
const excess = (use) => (use.marked ? use.documents * use.share * Math.log(use.lift) : 0);
const peculiar = (uses) =>
  largest(
    uses.filter((use) => use.marked),
    excess,
  );
const mainGroups = (topic) =>
  largest(usesOf(topic), (use) => use.share * use.documents).map((use) => use.group);
const times = (lift) => `${lift.toFixed(lift < 9.95 ? 1 : 0)} times`;

// The twin of `Findings.comparison`.
function comparisonRows(topic, cellShares, names) {
  return names.flatMap((group) =>
    topic.rows.map(({ period, position, share: overall, thin }, at) => {
      const cell = groupNamed.get(group).cells.get(at);
      const share = cell && overall !== null ? cellShares[cell.at] / DATA.groups.units : null;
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

function sharedSection() {
  const unevenness = (topic) => DATA.groups.unevenness[topic.topic];
  const uneven = ranked(topics, unevenness);
  const length = Math.min(6, Math.floor(topics.length / 2));
  const shared = ranked([...uneven].reverse(), (topic) => -unevenness(topic)).slice(0, length);
  const own = uneven.filter((topic) => !shared.includes(topic) && peculiar(usesOf(topic)).length);
  const range = (topic) => {
    const shares = usesOf(topic)
      .slice(0, 10)
      .map((use) => use.share);
    const among = `the ${shares.length} ${groups.length > shares.length ? "largest " : ""}groups`;
    return `${percent(Math.min(...shares))} to ${percent(Math.max(...shares))} in ${among}`;
  };
  const owner = (topic) => {
    const [use] = peculiar(usesOf(topic));
    return [
      h("bdi", {}, use.group),
      `: ${percent(use.share)}, or ${times(use.lift)} its share overall`,
    ];
  };
  return section(
    "Shared and peculiar",
    h(
      "div.columns",
      {},
      h("div", {}, h("h3", {}, "Spread most evenly"), topicList(shared, range)),
      h(
        "div",
        {},
        h("h3", {}, "Most peculiar to some"),
        own.length
          ? topicList(own.slice(0, length), owner)
          : note("No group clearly favours a topic."),
      ),
    ),
  );
}

function heatSection() {
  const rows = () =>
    across.current().flatMap((group) => down.current().map((topic) => group.uses[topic.place]));
  const redraw = () => drawn.show(rows());
  const across = pager("Groups", groups, narrow() ? 10 : innerWidth < 950 ? 20 : 40, redraw);
  const down = pager("Topics", bySize, topics.length <= 50 ? 50 : 40, redraw);
  const byName = [...groups].sort((a, b) =>
    a.group.localeCompare(b.group, undefined, { numeric: true }),
  );
  const order =
    groups.length > 10 &&
    toggle(
      "Order of groups",
      [
        ["Largest groups first", groups],
        ["A to Z", byName],
      ],
      across.turnTo,
    );
  const drawn = figure(DATA.charts.groups, rows(), {
    controls: [order, across, down],
    link: addressOf,
  });
  return section("Topics by group", drawn);
}

async function compareSection() {
  let names = groupNames.slice(0, narrow() ? 3 : 6);
  let topic =
    byId[peculiar(groups.slice(0, 2).flatMap((group) => group.uses))[0]?.topic] ?? bySize[0];
  const profiles = h("div.columns.profiles");
  const profile = (name) => {
    const { uses, documents } = groupNamed.get(name);
    const favoured = peculiar(uses)
      .slice(0, 3)
      .map((use) => byId[use.topic]);
    const about = (one) =>
      `${percent(uses[one.place].share)}, against ${percent(one.share)} overall`;
    const heading = h(
      "h3",
      {},
      h("bdi", {}, name),
      " ",
      h("small", {}, count(documents, "document")),
    );
    return h(
      "div",
      {},
      heading,
      favoured.length ? topicList(favoured, about, false) : note("It clearly favours no topic."),
    );
  };
  const rows = async () => {
    const one = topic;
    return comparisonRows(one, (await unpack(DATA.details[one.topic])).cellShares, names);
  };
  const refresh = async () => {
    fill(profiles, names.map(profile));
    if (drawn) drawn.show(await rows());
  };
  const topicMenu = menu(
    "Topic",
    topics.map((one) => [one.name, one]),
    topic,
    (one) => refresh((topic = one)),
  );
  const drawn = DATA.timed && figure(DATA.charts.comparison, await rows(), { controls: topicMenu });
  fill(profiles, names.map(profile));
  const picker = groupPicker(groupNames, names, (chosen) => refresh((names = chosen)));
  return section("Compare groups", h("div.controls", {}, picker), profiles, drawn);
}

async function groupsView() {
  await withGroups();
  const [use] = peculiar(groups.flatMap((group) => group.uses));
  return [
    h("h1", {}, `How ${count(DATA.groups.total, "group")} differ`),
    h(
      "p.lede",
      {},
      use
        ? [
            "The strongest leaning is that of ",
            h("bdi", {}, use.group),
            " to ",
            topicLink(byId[use.topic]),
            `, which takes ${percent(use.share)} of its average document, against ${percent(byId[use.topic].share)} overall.`,
          ]
        : "No group clearly favours any topic.",
    ),
    DATA.timed &&
      note(
        "Shares here pool all periods, so groups that wrote at different times differ for that reason too.",
      ),
    groups.length < DATA.groups.total &&
      note(
        `To stay small, this page holds the ${whole(groups.length)} largest groups. The exported tables hold all.`,
      ),
    topics.length > 1 && sharedSection(),
    heatSection(),
    await compareSection(),
  ];
}
