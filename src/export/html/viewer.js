// @ts-check
"use strict";

/**
 * @typedef {{name: string, lines: [string, string][][]}} Listing Each piece of a line is its text and its colour.
 * @typedef {{step: number, label: string, where: string, file: number, line: number, width: number, height: number,
 *   focus: ?number, runs: number[]}} Frame
 * @typedef {{name: string, meaning: string, spellings: [string, string][]}} Term
 * @typedef {{title: string, text: string, term?: ?Term, frame?: ?Frame}} Note
 * @typedef {{name: string, chapter: string, title: string, about: string, run?: string, caption?: ?string,
 *   suggestion?: string, faults?: string[], remarks?: string[], files?: Listing[], frames?: Frame[], notes?: Note[],
 *   hints?: string[], solution?: ?Listing}} Page
 */

/** A figure shrinks to fit its pane, but no further than this. Then it scrolls. */
const MIN_SCALE = 0.7;
const TIP_OFFSET = 14;

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{pages: Page[], elements: string[]}} */
const book = JSON.parse(byId("data").textContent ?? "");
const slider = /** @type {HTMLInputElement} */ (byId("slider"));

let pageIndex = 0;
let stopIndex = 0;
/** The frame of the page that is on show. It lies between two if a note has a step that the page lacks. */
let position = 0;
/** @type {?Listing} */
let shownFile = null;

/** @type {(tag: string, text?: string, className?: string) => HTMLElement} */
function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/**
 * A paragraph in which whatever stands between backticks is code.
 * @type {(text: string, className?: string) => HTMLElement}
 */
function prose(text, className = "") {
  const paragraph = element("p", "", className);
  paragraph.append(...text.split("`").map((part, index) => (index % 2 ? element("code", part) : part)));
  return paragraph;
}

/** @type {(file: Listing) => HTMLElement} */
function listing(file) {
  const lines = element("div", "", "listing");
  for (const pieces of file.lines) {
    const line = lines.appendChild(element("div"));
    for (const [text, color] of pieces) {
      line.appendChild(element("span", text)).style.color = color;
    }
  }
  return lines;
}

/** @type {(title: string, contents: HTMLElement) => HTMLElement} */
function folded(title, contents) {
  const details = element("details");
  details.append(element("summary", title), contents);
  return details;
}

/** @type {(term: Term) => HTMLElement} */
function definition(term) {
  const meaning = prose(term.meaning);
  meaning.prepend(element("b", `${term.name}: `));
  const spellings = element("dl");
  for (const [language, name] of term.spellings) {
    spellings.append(element("dt", language), element("dd", name));
  }
  const box = element("div", "", "term");
  box.append(meaning, spellings);
  return box;
}

/**
 * The overview, the notes and the suggestion of the page on show.
 * @type {() => Note[]}
 */
function stops() {
  const page = book.pages[pageIndex];
  const overview = { title: page.hints ? "Task" : "Overview", text: page.about, frame: page.frames?.[0] };
  const suggestion = { title: "Something to try", text: page.suggestion ?? "" };
  return [overview, ...(page.notes ?? []), suggestion].filter((stop) => stop.text);
}

/** @type {(pane: HTMLElement, y: number) => void} */
function reveal(pane, y) {
  const margin = pane.clientHeight / 5;
  if (y < pane.scrollTop + margin || y > pane.scrollTop + pane.clientHeight - margin) {
    pane.scrollTop = y - pane.clientHeight / 2;
  }
}

/** @type {(file: ?Listing, line: number) => void} */
function showSource(file, line) {
  const pane = byId("source");
  if (file !== shownFile) {
    shownFile = file;
    pane.replaceChildren(...(file ? [element("b", file.name), listing(file)] : []));
  }
  pane.querySelector(".current")?.classList.remove("current");
  const current = pane.querySelector(".listing")?.children[line - 1];
  if (current instanceof HTMLElement) {
    current.classList.add("current");
    reveal(pane, current.offsetTop);
  }
}

/** @type {(frame: Frame) => void} */
function showFrame(frame) {
  const page = book.pages[pageIndex];
  let markup = "";
  for (let index = 0; index < frame.runs.length; index += 2) {
    const start = frame.runs[index];
    markup += book.elements.slice(start, start + frame.runs[index + 1]).join("");
  }
  const pane = byId("figure");
  const size = `max-width: ${frame.width}px; min-width: ${frame.width * MIN_SCALE}px`;
  pane.innerHTML = `<svg viewBox="0 0 ${frame.width} ${frame.height}" style="${size}"><g>${markup}</g></svg>`;
  reveal(pane, ((frame.focus ?? 0) * pane.scrollHeight) / frame.height);

  const frames = page.frames ?? [];
  const earlier = frames.filter((other) => other.step < frame.step).length;
  position = frames[earlier]?.step === frame.step ? earlier : earlier - 0.5;
  slider.value = String(Math.floor(position));
  byId("step").replaceChildren(...prose(`step ${frame.step} · ${frame.label} · ${frame.where}`).childNodes);
  byId("tip").hidden = true;
  showSource(page.files?.[frame.file] ?? null, frame.line);
}

/** @type {(index: number) => void} */
function stepTo(index) {
  const frames = book.pages[pageIndex].frames ?? [];
  if (frames.length > 0) {
    showFrame(frames[Math.max(0, Math.min(frames.length - 1, index))]);
  }
}

/** @type {(index: number) => void} */
function showStop(index) {
  const all = stops();
  const stop = all[index];
  stopIndex = index;
  byId("card").hidden = !stop;
  if (!stop) {
    return;
  }
  byId("position").textContent = `${index + 1} of ${all.length}`;
  byId("note").replaceChildren(element("h2", stop.title), prose(stop.text), stop.term ? definition(stop.term) : "");
  const isLast = index === all.length - 1;
  byId("back").toggleAttribute("disabled", index === 0 && pageIndex === 0);
  byId("next").toggleAttribute("disabled", isLast && pageIndex === book.pages.length - 1);
  byId("next").textContent = isLast && book.pages.length > 1 ? "Next page" : "Next";
  if (stop.frame) {
    showFrame(stop.frame);
  }
}

/**
 * Goes to the next stop or the one before, and past the last to another page.
 * @type {(direction: number) => void}
 */
function turn(direction) {
  if (stops()[stopIndex + direction]) {
    showStop(stopIndex + direction);
  } else if (book.pages[pageIndex + direction]) {
    location.hash = book.pages[pageIndex + direction].name;
  }
}

/** @type {() => void} */
function showPage() {
  pageIndex = Math.max(0, book.pages.findIndex((page) => `#${page.name}` === location.hash));
  const page = book.pages[pageIndex];
  byId("title").textContent = page.title;
  byId("run").replaceChildren(...prose(page.run ?? "").childNodes);
  byId("transport").hidden = !page.frames?.length;
  slider.max = String((page.frames?.length ?? 1) - 1);

  const hints = (page.hints ?? []).map((hint, index) => folded(`Hint ${index + 1}`, prose(hint)));
  byId("figure").replaceChildren(...hints, page.solution ? folded("Solution", listing(page.solution)) : "");
  const faults = (page.faults ?? []).map((fault) => prose(fault, "fault"));
  const remarks = [page.caption ?? "", ...(page.remarks ?? [])].map((remark) => prose(remark));
  byId("remarks").replaceChildren(...faults, ...remarks);

  for (const [index, link] of [...byId("contents").querySelectorAll("a")].entries()) {
    link.setAttribute("aria-current", index === pageIndex ? "page" : "false");
    if (index === pageIndex) {
      link.scrollIntoView({ block: "nearest" });
    }
  }
  showSource(page.files?.[0] ?? null, 0);
  stepTo(0);
  showStop(0);
}

/** @type {() => void} */
function listContents() {
  const contents = byId("contents");
  contents.hidden = false;
  for (const [index, page] of book.pages.entries()) {
    if (page.chapter !== book.pages[index - 1]?.chapter) {
      contents.append(element("h2", page.chapter));
    }
    contents.appendChild(element("a", page.title)).setAttribute("href", `#${page.name}`);
  }
}

/** @type {(event: PointerEvent) => void} */
function showTip(event) {
  const text = event.target instanceof Element ? event.target.getAttribute("data-tip") : null;
  const tip = byId("tip");
  tip.hidden = !text;
  tip.textContent = text;
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(event.clientX + TIP_OFFSET, innerWidth - tip.offsetWidth))}px`;
  const below = event.clientY + TIP_OFFSET;
  tip.style.top = `${below + tip.offsetHeight > innerHeight ? event.clientY - TIP_OFFSET - tip.offsetHeight : below}px`;
}

/** @type {Record<string, () => void>} */
const KEYS = {
  arrowright: () => stepTo(Math.floor(position) + 1),
  arrowleft: () => stepTo(Math.ceil(position) - 1),
  home: () => stepTo(0),
  end: () => stepTo(Infinity),
  n: () => turn(1),
  p: () => turn(-1),
};

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  if (action && !event.ctrlKey && !event.altKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
});
document.addEventListener("pointermove", showTip);
document.addEventListener("pointerdown", showTip);
addEventListener("hashchange", showPage);
slider.addEventListener("input", () => stepTo(slider.valueAsNumber));
byId("earlier").addEventListener("click", KEYS.arrowleft);
byId("later").addEventListener("click", KEYS.arrowright);
byId("back").addEventListener("click", KEYS.p);
byId("next").addEventListener("click", KEYS.n);

if (book.pages.length > 1) {
  listContents();
}
showPage();
