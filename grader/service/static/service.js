// Conveniences only: every page also works without them.

function takeLink() {
  const field = document.querySelector("input[name=link]");
  if (!field || !location.hash) return;
  field.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  field.form.querySelector("button").focus();
}

function acceptDrops(form) {
  const field = form.querySelector("input[type=file]");
  const checkSize = () =>
    field.setCustomValidity(field.files[0]?.size > field.dataset.most ? field.dataset.tooLarge : "");
  field.addEventListener("change", checkSize);
  // Anywhere on the page, since the browser would open a file that misses the box.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  addEventListener("dragleave", () => form.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("over");
    const { files } = event.dataTransfer;
    if (!files.length) return;
    if (files.length > 1) {
      field.setCustomValidity(field.dataset.tooMany);
      field.reportValidity();
      return;
    }
    field.files = files;
    checkSize();
    form.requestSubmit();
  });
}

async function follow(region) {
  let shown = region.innerHTML;
  for (let pause = 400; region.querySelector("[data-waiting]"); pause = Math.min(pause * 1.4, 5000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    try {
      const answer = await fetch(region.dataset.address);
      if (answer.redirected) return location.assign(answer.url);
      const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("live");
      if (fresh && fresh.innerHTML !== shown) {
        shown = fresh.innerHTML;
        region.replaceChildren(...fresh.childNodes);
      }
    } catch {
      // The server may be restarting.
    }
  }
}

takeLink();
addEventListener("hashchange", takeLink);
addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.querySelectorAll("form.drop").forEach(acceptDrops);
document.querySelectorAll("#live").forEach(follow);

const zone = document.querySelector("input[name=timezone]");
if (zone && !zone.value) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
