// Adds up a mark as it is made, saves it on Enter, and goes from answer to answer without leaving the page,
// so that no key is lost on the way. The page also works without this.

const BOUNCE_MILLISECONDS = 250;
const SAVING_KEYS = ["Enter", "f", "0"];
const EDITING_KEYS = ["Enter", "Escape", "Tab", "Backspace"];

const markForm = () => document.querySelector("form.marking");
const isAnswer = (address) => /^\/class\/assignments\/[^/]+\/marking\/[^/]+\/answers\//.test(address);
const here = () => location.pathname + location.search;

let shownAddress = here();
let heldKeys = null; // A list while the next answer is on its way.
let lastPress = null;

function addUp() {
  const form = markForm();
  const score = form.querySelector("output");
  const typed = ["adjustment", "points-"].map((name) => form.elements[name].value.trim()).filter(Boolean);
  const ticked = [...form.querySelectorAll("[data-points]:checked")].map((item) => item.dataset.points);
  const points = [...typed, ...ticked].map((text) => Number(text.replace(",", ".").replace("−", "-")));
  const sum = points.reduce((all, one) => all + one, 0);
  const isKnown = points.length && !Number.isNaN(sum);
  score.value = isKnown ? Number(Math.min(Math.max(sum, 0), score.dataset.most).toFixed(2)) : "?";
}

async function showAnswer(address) {
  heldKeys ??= [];
  const html = await fetch(address).then((reply) => reply.text()).catch(() => "");
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!page.querySelector("form.marking")) return location.assign(address); // It says what went wrong.
  if (address !== here()) history.pushState(null, "", address);
  document.querySelector("main").replaceWith(page.querySelector("main"));
  shownAddress = here();
  scrollTo(0, 0);
  document.getElementById("answer-heading").focus({ preventScroll: true });
  const keys = heldKeys;
  heldKeys = null;
  keys.forEach(pressAgain); // If one of them saves, the rest are held again.
}

// A browser types nothing for a key that a script presses, so that part is done here.
function pressAgain({ key, shiftKey }) {
  const field = document.activeElement;
  const isUnused = field.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, bubbles: true, cancelable: true }));
  if (!isUnused || key === "Escape" || !field.matches("input:not([type]), textarea")) return;
  if (key === "Tab") {
    const fields = [...field.form.querySelectorAll("input:not([type]), textarea")];
    fields[fields.indexOf(field) + (shiftKey ? -1 : 1)]?.focus();
  } else if (key === "Backspace") document.execCommand("delete");
  else document.execCommand("insertText", false, key === "Enter" ? "\n" : key);
}

function holdKey(event) {
  const { key, timeStamp } = event;
  const isBounce = event.isTrusted && key === lastPress?.key && timeStamp - lastPress.timeStamp < BOUNCE_MILLISECONDS;
  if (event.isTrusted) lastPress = event;
  if (!heldKeys || event.ctrlKey || event.metaKey || (key.length > 1 && !EDITING_KEYS.includes(key))) return;
  event.preventDefault();
  event.stopPropagation();
  // A saving key that is struck twice, or held down, must not mark an answer that nobody has seen.
  if (!event.repeat && !(isBounce && SAVING_KEYS.includes(key) && !heldKeys.length)) heldKeys.push(event);
}

addEventListener("keydown", holdKey, { capture: true });
addEventListener("sending", () => (heldKeys ??= []));
addEventListener("refused", () => (heldKeys = null)); // They were meant for the next answer.
addEventListener("accepted", (event) => {
  if (!isAnswer(event.detail)) return;
  event.preventDefault();
  showAnswer(event.detail);
});
addEventListener("popstate", () => here() !== shownAddress && showAnswer(here()));
addEventListener("input", addUp);

addEventListener("click", (event) => {
  const { target } = event;
  const earlier = target.closest("[data-comment]")?.dataset.comment;
  const address = target.closest("a[aria-keyshortcuts]")?.getAttribute("href");
  const newItem = target.closest("form.marking summary")?.parentElement;
  if (earlier) {
    const { comment } = markForm().elements;
    comment.value = [comment.value.trim(), earlier].filter(Boolean).join("\n");
  } else if (newItem && !newItem.open) {
    event.preventDefault();
    newItem.open = true;
    newItem.querySelector("input").focus();
  } else if (isAnswer(address) && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (!heldKeys) showAnswer(address);
  }
});

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") return target.blur();
  if (key !== "Enter" || event.shiftKey || event.isComposing || target.closest("a, summary, button")) return;
  event.preventDefault();
  if (!event.repeat) markForm().requestSubmit(document.getElementById("save"));
});
