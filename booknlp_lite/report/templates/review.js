// The review list, which review/ has ranked. In the address, `questions` is how many are shown.
const QUESTIONS_AT_ONCE = 10;
let reviewShownFor;

// For each kind: its wording, the answers that are one edit each, how to give another, and whether edits settle it.
const QUESTIONS = {
  speaker: (item) => rowQuestion(item, "quotes", (name) => (name ? `Is this spoken by ${name}?` : "Who speaks here?")),
  mention: (item) => rowQuestion(item, "mentions", (name) => {
    const word = words(item.start, item.end).trimEnd();
    return name ? `Is this “${word}” ${name}?` : `Who is this “${word}”?`;
  }),
  merge: ({ who, others }) => ({
    text: `Is ${draft.names([who])} someone else in the cast?`,
    answers: [
      ["No", { kind: "keep", who }],
      ...draft.shown({ who: others }).who.map((other) => [`Is ${draft.names([other])}`, { kind: "merge", who, other }]),
    ],
    otherwise: (key, marks) => correctPerson(who, key, marks),
    isSettled: (draft) => draft.person(who).id !== who || draft.person(who).isDropped || others.some((other) => draft.person(other).id === who),
  }),
  gender: ({ who }) => ({
    text: `Is ${draft.names([who])} “she” or “he”?`,
    answers: ["she", "he"].map((value) => [value, { kind: "gender", who, value }]),
    otherwise: (key, marks) => correctPerson(who, key, marks),
    isSettled: (draft) => draft.person(who).gender || draft.person(who).isDropped,
  }),
  narrator: ({ who, chapters }) => ({
    text: `Is it ${isNameless(draft.person(who)) ? "someone without a name" : draft.names([who])} who tells ${chaptersInWords(chapters)}?`,
    answers: [["Yes", { kind: "narrator", who, chapters }]],
    otherwise: (key, marks) => correctNarrator(chapters[0], chapters.at(-1), key, marks),
    isSettled: (draft) => !isNameless(draft.person(who)) && chapters.every((chapter) => draft.narrators.has(chapter)),
  }),
};

function rowQuestion({ kind, start, end }, layer, wording) {
  const row = rowAt(layer, start, end);
  const { who } = draft.shown({ who: row.who });
  return {
    text: wording(draft.names(who)),
    answers: who.map((who) => ["Yes", { kind, start, end, who }]),
    otherwise: (key, marks) => correctRow(row, key, marks),
    isSettled: (draft) => draft.corrections.has(rowKey(kind, row)),
  };
}

// What a cast file in force has settled is not asked again.
const unedited = new Draft([]);
const openItems = editing.review.filter((item) => !QUESTIONS[item.kind](item).isSettled(unedited));

function question(item, index) {
  const { text, answers, otherwise, isSettled } = QUESTIONS[item.kind](item);
  const [key, marks] = [`question ${index}`, { question: `${item.kind} ${item.start} ${item.end}` }];
  const given = edits.filter((edit) => edit.question === marks.question);
  const said = given.map((edit) => edit.said).join(" ");
  if (given.length) return element("li", { className: "answered" }, said, " ", button("Undo", key, () => undo(given, key), `Undo: ${said}`));
  if (isSettled(draft)) return element("li", { className: "answered" }, "Another edit has settled this.");
  const buttons = [
    ...answers.map(([word, edit]) => [word, () => addEdits([{ ...edit, ...marks }], key)]),
    [!answers.length ? "Choose…" : answers[0][0] === "Yes" ? "No…" : "Other…", () => otherwise(key, marks)],
  ];
  return element("li", {},
    element("p", { className: "question" }, text),
    element("div", { className: "context" }, ...inContext(item)),
    element("div", { className: "controls" },
      ...buttons.map(([word, onclick]) => button(word, key, onclick, `${word}: ${text}`)),
      readLink(item),
      ["merge", "gender"].includes(item.kind) ? element("a", { href: `#passages?kind=mentions&who=${item.who}` }, "all their mentions") : "",
      element("span", { className: "note" }, `bears on ${counted(item.n_rows, "row")}`)));
}

function showReview(query) {
  const shown = openItems.slice(0, Number(query.get("questions") ?? QUESTIONS_AT_ONCE));
  const state = `${shown.length} ${nRedraws}`;
  if (state === reviewShownFor) return;
  reviewShownFor = state;
  byId("questions").replaceChildren(...shown.map(question));
  byId("more-questions").hidden = shown.length === openItems.length;
}

if (!openItems.length) byId("review-note").textContent = "The model doubts nothing in this book.";
byId("more-questions").onclick = () => {
  const first = byId("questions").children.length;
  amend({ questions: first + QUESTIONS_AT_ONCE });
  showReview(address());
  savePlace();
  focusOn(byId("questions").children[first]);
};
views.push(showReview);
