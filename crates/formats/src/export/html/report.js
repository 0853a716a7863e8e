"use strict";

// The first page of conversations is in the document. Each later one is markup in an inert block,
// escaped like the rest, which becomes an element when it is first listed.
const [list, search, more, tally, rowFilter, unfold] = ["list", "search", "more", "tally", "row", "unfold"].map((id) => document.getElementById(id));
const conversations = Array.from(list.children, (source) => ({ source, element: source.localName === "details" ? source : null, text: null }));
const outcomeButtons = document.querySelectorAll("[data-show]");
const PAGE = Number(more.dataset.page);
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"', "&#x27;": "'", "&#x2f;": "/" };
const filter = { outcome: "", row: "", words: [] };
let limit = PAGE;

function textOf(conversation) {
  const { source } = conversation;
  const unmarked = () => source.textContent.replace(/<[^>]*>/g, "").replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity);
  conversation.text ??= (source.localName === "details" ? source.textContent : unmarked()).toLowerCase();
  return conversation.text;
}

function elementOf(conversation) {
  if (!conversation.element) {
    const template = document.createElement("template");
    template.innerHTML = conversation.source.textContent;
    conversation.element = template.content.firstElementChild;
  }
  return conversation.element;
}

function matches(conversation) {
  const { outcome, rows } = conversation.source.dataset;
  return (!filter.outcome || outcome === filter.outcome)
    && (!filter.row || rows.split(" ").includes(filter.row))
    && filter.words.every((word) => textOf(conversation).includes(word));
}

function draw() {
  const found = conversations.filter(matches);
  const listed = document.createDocumentFragment();
  list.replaceChildren();
  for (const conversation of found.slice(0, limit)) listed.append(elementOf(conversation));
  list.append(listed);
  more.hidden = found.length <= limit;
  const count = (number) => number.toLocaleString("en-GB");
  tally.textContent = `${count(found.length)} of ${count(conversations.length)}${more.hidden ? "" : `; the first ${count(limit)} are listed`}`;
  rowFilter.hidden = !filter.row;
  for (const button of outcomeButtons) button.setAttribute("aria-pressed", button.dataset.show === filter.outcome);
}

function narrow(change) {
  Object.assign(filter, change);
  limit = PAGE;
  draw();
}

for (const button of outcomeButtons) button.addEventListener("click", () => narrow({ outcome: button.dataset.show }));
for (const link of document.querySelectorAll("[data-row]")) {
  link.addEventListener("click", () => {
    rowFilter.textContent = link.textContent;
    search.value = "";
    narrow({ row: link.dataset.row, outcome: "", words: [] });
  });
}
rowFilter.addEventListener("click", () => narrow({ row: "" }));
search.addEventListener("input", () => narrow({ words: search.value.toLowerCase().split(/\s+/).filter(Boolean) }));
more.addEventListener("click", () => {
  limit += PAGE;
  draw();
});
unfold.addEventListener("click", () => {
  const opens = unfold.classList.toggle("opens");
  for (const element of list.children) element.open = opens;
  unfold.textContent = opens ? "Close all" : "Open all";
});

// Paper cannot be unfolded.
let openedForPaper = [];
addEventListener("beforeprint", () => {
  openedForPaper = Array.from(list.children).filter((element) => !element.open);
  for (const element of openedForPaper) element.open = true;
});
addEventListener("afterprint", () => {
  for (const element of openedForPaper) element.open = false;
});

document.getElementById("filters").hidden = false;
draw();
