// On a topic's page: the groups that use it, and their words for it.

// A chart with a panel for each chosen group.
function pickedFigure(key, chart, names, length, rowsFor) {
  const show = (some) => drawn.show(rowsFor(some), holding(chart, some.join(", ")));
  const lacking = (typed) => lackingGroup(typed, names);
  const picker = groupPicker(key, names, names.slice(0, length), show, lacking);
  picker.hidden &&= names.length === groups.length;
  const drawn = figure(key, chart, [], { controls: picker, link: groupOf, empty: NO_GROUP });
  show(picker.chosen);
  return [
    !picker.hidden && orderLine("It opens on the groups that write most on the topic."),
    drawn,
  ];
}

async function groupSections(topic, details) {
  await withGroups();
  const wordsByGroup = grouped(rowsOf(details.wording), (row) => row.group);
  const favouring = peculiar(sizeable(usesOf(topic)))
    .slice(0, 4)
    .map((use) => [groupLink(use.group), ` (${percent(use.share)} against ${percent(use.usual)})`]);
  const cellShares = DATA.timed && (await cellSharesOf(topic));
  const wordRows = (names) => names.flatMap((name) => wordsByGroup.get(name));
  const shareRows = (names) => comparisonRows(topic, cellShares, names);
  const { comparison, wording } = DATA.charts;
  return [
    section(
      "Who uses it",
      h(
        "p.prose",
        {},
        favouring.length
          ? [
              `The shares furthest above the usual${DATA.timed ? " of their periods" : ""}${sizeableNote}: `,
              listed(favouring),
              ".",
            ]
          : `No share of it is clearly above the usual${sizeableNote}.`,
      ),
      DATA.timed &&
        pickedFigure("users", titled(comparison, topic), mainGroups(topic), 3, shareRows),
    ),
    section(
      "How each group words it",
      wordsByGroup.size
        ? pickedFigure(
            "wording",
            titled(wording, topic),
            [...wordsByGroup.keys()],
            narrow() ? 4 : 5,
            wordRows,
          )
        : note("No group writes enough on this topic to show its words."),
    ),
  ];
}
