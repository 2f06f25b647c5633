// Events with their evidence: the firm ones lead the overview, and a topic lists its own.

const isWeighed = (event) => event.firm !== null;
const EVENT_NAMES = { born: "Born", dormant: "Fell dormant", returned: "Returned" };

// Without `withTopics` it is of one topic's events.
function eventTable(events, withTopics = false) {
  const date = (period) => h("span.date", {}, period);
  const range = ({ earliest, latest }) =>
    earliest === latest ? date(earliest) : [date(earliest), " to ", date(latest)];
  // Rounded down, or a tentative event could show the confidence of a firm one.
  const confidence = (event) => (Math.floor(100 * event.confidence + 1e-6) / 100).toFixed(2);
  const row = (event) =>
    h(
      "tr",
      {},
      h("td", {}, date(event.period + (event.period === periods.at(-1).period ? "*" : ""))),
      h(
        "td",
        {},
        EVENT_NAMES[event.event],
        withTopics
          ? [": ", topicLink(byId[event.topic])]
          : isWeighed(event) && ` (${event.firm ? "firm" : "tentative"})`,
        event.caveat && h("small.caveat", {}, `But ${event.caveat}.`),
      ),
      h("td", {}, isWeighed(event) && range(event)),
      h("td.number.roomy", {}, isWeighed(event) && confidence(event)),
      h("td.number.roomy", {}, isWeighed(event) && whole(event.event_documents)),
      withTopics && h("td.roomy", {}, sparkline(byId[event.topic])),
    );
  const head = [
    ["Period", "Event", "Range of the date"].map((name) => h("th", { scope: "col" }, name)),
    ["Confidence", "Documents"].map((name) => h("th.number.roomy", { scope: "col" }, name)),
    withTopics && h("th.roomy", { scope: "col" }, "Over time"),
  ];
  return h("table.events", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, events.map(row)));
}

const evidenceNote = () =>
  note(
    "Confidence is the probability that the change falls in just that period. An event is firm if that is high, its topic is stable and it has no caveat; check a tentative one before you cite it. ",
    "Documents are those typical of the topic while it is present. An update may still change a period marked *.",
  );

function eventsSection() {
  const weighed = topics.flatMap((topic) => topic.events).filter(isWeighed);
  if (!weighed.length) return null;
  const latestFirst = largest(weighed, (event) => event.position);
  const events = largest(latestFirst, (event) => isSubject(byId[event.topic]));
  const [firm, tentative] = [events.filter((event) => event.firm), events.filter(isTentative)];
  const lists = [
    [`Firm (${whole(firm.length)})`, firm],
    [`Tentative (${whole(tentative.length)})`, tentative],
  ].filter(([, some]) => some.length);
  const holder = h("div");
  const draw = () => fill(holder, eventTable(pages.current(), true));
  const pages = pager("Events", lists[0][1], 10, draw);
  draw();
  return section(
    firm.length
      ? count(firm.length, "firm event")
      : `${count(tentative.length, "tentative event")}, and no firm one`,
    h("div.controls", {}, toggle("Events shown", lists, pages.turnTo), pages),
    holder,
    evidenceNote(),
  );
}
