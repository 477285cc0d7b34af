// The mistakes, or the doubtful labels: filtered, counted and quoted.

const QUOTES_AT_ONCE = 20;
const FOLDED_LENGTH = 700;

function showQuotes(section, choices, view) {
  const { label, answer } = choices;
  const query = searchable(choices.find ?? "");
  const fits = (given, predicted) =>
    (!label || given === label) && (!answer || predicted === answer);
  const pairs = data[`${view}_pairs`].records;
  offerClasses(
    find("[name=label]", section),
    pairs.filter((pair) => !answer || pair[1] === answer),
    0,
    label,
  );
  offerClasses(
    find("[name=answer]", section),
    pairs.filter((pair) => !label || pair[0] === label),
    1,
    answer,
  );

  const held = data[view].records.filter((quote) => fits(quote.label, quote.predicted));
  const quotes = held
    .filter((quote) => !query || searchable(wholeText(quote)).includes(query))
    .sort((a, b) => b.probability - a.probability);
  const rowsOf = (quotes) => sum(quotes.map((quote) => quote.n_rows));
  const total = Number(find(".controls", section).dataset.total);
  const inPairs =
    label || answer ? sum(pairs.filter((pair) => fits(...pair)).map((pair) => pair[2])) : total;
  const missing = inPairs - rowsOf(held);
  fill(
    find(".count", section),
    element(
      "b",
      {},
      `${commas(query ? rowsOf(quotes) : Math.max(inPairs, rowsOf(held)))} of ${counted(total, "row")}.`,
    ),
    missing > 0 &&
      ` To keep this page small, ${counted(missing, "row")} cannot be read or searched here.`,
    rowsOf(quotes) > quotes.length && " A repeated text is quoted once.",
  );
  const shown = Math.min(Number(choices.more) || QUOTES_AT_ONCE, quotes.length);
  fill(
    find(".drawn", section),
    quotes.slice(0, shown).map((quote, at) => quoteCard(quote, `${view}-${at}`)),
    pager(view, "more", shown, quotes.length, "texts", 5 * QUOTES_AT_ONCE),
  );
}

// Each class on one side of the pairs, with its count. The chosen class stays, even with none.
function offerClasses(select, pairs, side, chosen) {
  const counts = new Map(chosen ? [[chosen, 0]] : []);
  for (const pair of pairs) counts.set(pair[side], (counts.get(pair[side]) ?? 0) + pair[2]);
  const names = [...counts.keys()].sort(new Intl.Collator("en", { numeric: true }).compare);
  const option = (name) => new Option(`“${name}” (${counted(counts.get(name), "row")})`, name);
  fill(select, new Option("any class", ""), names.map(option));
}

const wholeText = (quote) => quote.pieces.map(([text]) => text).join("");

function markedText({ pieces }) {
  const strongest = pieces.reduce((most, [, pull]) => Math.max(most, Math.abs(pull)), 0);
  return pieces.map(([text, pull]) => {
    const shade = Math.round((4 * Math.abs(pull)) / strongest);
    const look = {
      class: pull > 0 ? "toward" : "away",
      style: `--shade: ${shade}`,
      title: effectText(pull),
    };
    return shade ? element("mark", look, text) : text;
  });
}

function pulls(terms) {
  const side = (title, sign) => {
    const own = terms.filter(([, pull]) => sign * pull > 0);
    const listed = own.map(([term, pull], at) => [
      at > 0 && ", ",
      quoted(term),
      `\u00a0${effectText(sign * pull)}`,
    ]);
    return own.length > 0 && [title, listed, ". "];
  };
  return terms.length > 0 && quiet(side("Toward the answer: ", 1), side("Away from it: ", -1));
}

function encodersPull(pull) {
  const side = pull > 0 ? "toward the answer" : "away from the answer";
  return quiet(`The encoder, for the text as a whole: ${effectText(Math.abs(pull))} ${side}.`);
}

function quoteCard(quote, id) {
  const { row, file, n_rows, probability, terms, n_cut } = quote;
  const [label, predicted] = quote.whole ?? [quote.label, quote.predicted];
  const text = element("p", { class: "text", dir: "auto" }, markedText(quote));
  const toggle = button(`${id}-whole`, "Show the whole text", () => {
    toggle.textContent = text.classList.toggle("folded") ? "Show the whole text" : "Show less";
  });
  const isLong = text.classList.toggle("folded", wholeText(quote).length > FOLDED_LENGTH);
  return element(
    "article",
    { id, class: "quote", tabindex: -1 },
    element(
      "p",
      { class: "about" },
      element(
        "span",
        {},
        "Labelled ",
        element("b", { class: "away" }, quoted(label)),
        "; the model says ",
        element("b", { class: "toward" }, quoted(predicted)),
        ` (${percent(Math.min(probability, 0.999))} sure)`,
      ),
      element(
        "span",
        { class: "quiet" },
        file && [named(file), ", "],
        `row ${commas(row)}`,
        n_rows > 1 && ` and ${counted(n_rows - 1, "repeat")}`,
      ),
    ),
    text,
    isLong && toggle,
    n_cut > 0 && quiet(`The last ${counted(n_cut, "character")} are left out.`),
    pulls(terms),
    Boolean(quote.encoder) && encodersPull(quote.encoder),
  );
}
