// Adds up a mark as it is made, and saves it on Enter. The page also works without this.

const form = document.querySelector("form.marking");
const score = form.querySelector("output");
const { adjustment, comment } = form.elements;

function addUp() {
  const typed = [adjustment, form.elements["points-"]].map((field) => field.value.trim()).filter(Boolean);
  const ticked = [...form.querySelectorAll("[data-points]:checked")].map((item) => item.dataset.points);
  const points = [...typed, ...ticked].map((text) => Number(text.replace(",", ".").replace("−", "-")));
  const sum = points.reduce((all, one) => all + one, 0);
  const isKnown = points.length && !Number.isNaN(sum);
  score.value = isKnown ? Number(Math.min(Math.max(sum, 0), score.dataset.most).toFixed(2)) : "?";
}

form.addEventListener("input", addUp);

form.addEventListener("click", ({ target }) => {
  const earlier = target.closest("[data-comment]")?.dataset.comment;
  if (earlier) comment.value = [comment.value.trim(), earlier].filter(Boolean).join("\n");
});

const newItem = form.querySelector("details");
newItem.addEventListener("toggle", () => newItem.open && newItem.querySelector("input").focus());

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") return target.blur();
  if (key !== "Enter" || event.shiftKey || event.isComposing || target.closest("a, summary, button")) return;
  event.preventDefault();
  if (!event.repeat) form.requestSubmit(form.querySelector("#save"));
});
