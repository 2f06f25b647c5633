// Events with their evidence: the firm ones lead the overview, and a topic lists its own.

const isWeighed = (event) => event.firm !== null;
const EVENT_NAMES = { born: "Born", dormant: "Fell dormant", returned: "Returned" };

// Without `withTopics` it is of one topic's events.
function eventTable(key, events, order, withTopics = false) {
  const date = (period) => h("span.date", {}, period);
  const when = (event) => [
    h("b", {}, date(event.date + (event.period === periods.at(-1).period ? "*" : ""))),
    isWeighed(event) &&
      h(
        "small",
        {},
        event.earliest === event.latest
          ? [date(event.earliest), " only"]
          : [date(event.earliest), " to ", date(event.latest)],
      ),
  ];
  const what = (event) => [
    EVENT_NAMES[event.event],
    withTopics
      ? [`: ${event.event_label}`, h("small", {}, "Topic ", topicLink(byId[event.topic]))]
      : [isWeighed(event) && ` (${event.firm ? "firm" : "tentative"})`, `: ${event.event_label}`],
    event.caveat && h("small.caveat", {}, `But ${event.caveat}.`),
    eventQuotations(event, withTopics ? 1 : 2),
  ];
  // Rounded down, or a tentative event could show the confidence of a firm one.
  const evidence = (event) =>
    isWeighed(event) && [
      h("span.narrow-only", {}, "confidence "),
      event.confidence < 0.01
        ? "<0.01"
        : (Math.floor(100 * event.confidence + 1e-6) / 100).toFixed(2),
      h("small", {}, count(event.event_documents, "document")),
    ];
  const columns = [
    { name: "Date and range", kind: "when", by: (event) => event.position, cell: when },
    { name: "Event", kind: "what", by: (event) => event.event, cell: what },
    { name: "Confidence", kind: "number", by: (event) => event.confidence, cell: evidence },
    withTopics && {
      name: "Over time",
      kind: "roomy",
      cell: (event) => sparkline(byId[event.topic]),
    },
  ];
  const element = sortedTable(key, columns, events, { order, size: 6, nouns: "Events" });
  element.lastChild.classList.add("events");
  return element;
}

const evidenceNote = () =>
  note(
    "An event is named by its topic's words at the time. Confidence is the probability that the change happened, and the range says how exactly it can be dated. An event is firm if its confidence is high and it has no caveat; check a tentative one before you cite it. ",
    "Documents are those typical of the topic while it is present. An update may still change a period marked *.",
  );

function eventsSection() {
  const weighed = topics.flatMap((topic) => topic.events).filter(isWeighed);
  if (!weighed.length) return null;
  const events = largest(weighed, (event) => event.position);
  const [firm, tentative] = [events.filter((event) => event.firm), events.filter(isTentative)];
  const lists = [
    [`Firm (${whole(firm.length)})`, firm],
    [`Tentative (${whole(tentative.length)})`, tentative],
  ].filter(([, some]) => some.length);
  const holder = h("div");
  const draw = (some) =>
    fill(
      holder,
      eventTable(some === firm ? "firm" : "tentative", some, `Latest first.`, true),
    );
  const choice = toggle("events", "Events shown", lists, draw);
  return section(
    firm.length
      ? count(firm.length, "firm event")
      : `${count(tentative.length, "tentative event")}, and no firm one`,
    h("div.controls", {}, choice),
    draw(choice.chosen),
    evidenceNote(),
  );
}
