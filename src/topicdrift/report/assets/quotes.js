// Quotations: of a topic for any period or group, and those that show an event.

const detailsOpened = new Map();

// What topics_page.py packed for one topic. Its examples come best first.
function detailsOf(topic) {
  const open = async () => {
    const details = await unpack(DATA.details[topic.topic]);
    return { ...details, examples: rowsOf(details.examples), mark: marker(details.marked) };
  };
  if (!detailsOpened.has(topic)) detailsOpened.set(topic, open());
  return detailsOpened.get(topic);
}

// By the rank in the period or in the group.
const inOrder = (examples, rank) => largest(examples, (one) => -(one[rank] ?? examples.length));

function quotation({ id, period, group, share, quoted, excerpt }, mark) {
  const facts = [
    DATA.timed && h("b", {}, period),
    group && groupLink(group),
    h("span", {}, "id ", h("bdi", {}, id)),
    h("span", {}, `${percent(share)} of ${quoted ? "the passage" : "the document"}`),
    excerpt && !quoted && h("span", {}, "its opening"),
  ];
  return h(
    "div.quotation",
    {},
    h("div.facts", {}, facts),
    excerpt && h("blockquote", { dir: "auto" }, mark(excerpt)),
  );
}

// From the first periods after a birth or a return, or the last ones before a dormancy.
function eventQuotations(event, most) {
  const topic = byId[event.topic];
  const { at } = event;
  const side = event.event === "dormant" ? topic.rows.slice(0, at).reverse() : topic.rows.slice(at);
  const gone = side.findIndex((row) => !row.active);
  const near = side.slice(0, gone < 0 ? 3 : Math.min(gone, 3));
  const holder = h("div", { "aria-busy": true });
  detailsOf(topic).then(({ examples, mark }) => {
    const within = ({ period }) =>
      inOrder(
        examples.filter((one) => one.period === period),
        "in_period",
      );
    const shown = near.flatMap(within).filter((one) => one.excerpt);
    fill(
      holder,
      shown.slice(0, most).map((one) => quotation(one, mark)),
    ).removeAttribute("aria-busy");
  });
  return holder;
}

function chosenExamples({ examples, eras }, period, group) {
  const matching = examples.filter(
    (one) => [one.period, null].includes(period) && [one.group, null].includes(group),
  );
  if (period !== null || group !== null || !DATA.timed) {
    return inOrder(matching, period === null && group !== null ? "in_group" : "in_period").slice(
      0,
      DATA.timed ? 5 : 8,
    );
  }
  const inEra = ({ first, last }) => {
    const names = periods.slice(first, last + 1).map((one) => one.period);
    return inOrder(
      matching.filter((one) => names.includes(one.period)),
      "in_period",
    ).slice(0, 1);
  };
  return eras.flatMap(inEra);
}

function examplesSection(topic, details) {
  const { examples, mark } = details;
  const choice = (key, label, names) =>
    menu(
      key,
      label,
      [[`Any ${label.toLowerCase()}`, null], ...names.map((name) => [name, name])],
      null,
      draw,
    );
  const when =
    DATA.timed &&
    choice(
      "period",
      "Period",
      periods.map((one) => one.period),
    );
  const names = new Set([...groupNames, ...examples.flatMap((one) => one.group ?? [])]);
  const who = DATA.groups && choice("by", "Group", [...names].sort(collator.compare));
  const holder = h("div");
  function draw() {
    const [period, group] = [when, who].map((control) => (control ? control.chosen : null));
    const some = chosenExamples(details, period, group);
    const having = (field, other, chosen) => {
      const fitting = examples.filter((one) => chosen === null || one[other] === chosen);
      const values = new Set(fitting.map((one) => one[field]));
      return (value) => value === null || values.has(value);
    };
    if (when) when.markEmpty(having("period", "group", group));
    if (who) who.markEmpty(having("group", "period", period));
    const absent = period !== null && !topic.rows.find((row) => row.period === period).active;
    const lack = absent
      ? `None: the topic is not active in ${period}.`
      : [
          "None: this page holds no passage for that choice. ",
          h("code", {}, `topicdrift documents MODEL --topic ${topic.topic}`),
          " lists the documents that the topic leads.",
        ];
    const order =
      DATA.timed && period === null && group === null
        ? "The clearest of each era, earliest first."
        : "The clearest first.";
    const list = h(
      "ol.examples",
      {},
      some.map((one) => h("li", {}, quotation(one, mark))),
    );
    fill(holder, some.length ? [orderLine(order), list] : note(lack));
  }
  draw();
  const quotations = examples.filter((one) => one.quoted);
  return section(
    DATA.hasText && (quotations.length || !examples.length) ? "Quotations" : "Typical documents",
    (when || who) && h("div.controls", {}, when, who),
    holder,
    note(
      quotations.length > 0 &&
        "A passage is the part of a document that is most about the topic. Its percentage says how much of its text points to the topic. ",
      examples.some((one) => one.excerpt && !one.quoted) &&
        "A long document may reach the topic only after its opening. ",
      DATA.hasText ? "The topic’s plainest words are marked." : "This report holds no document text.",
    ),
  );
}
