// Keeps a page up to date, and gives it its keys. Every page also works without this.

const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
let latest = 0;

// Replaces each part marked data-live with what the server has there now.
async function refresh() {
  const turn = ++latest;
  try {
    const answer = await fetch(location.href);
    if (answer.redirected) return location.assign(answer.url);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const [id, before] of turn === latest ? shown : []) {
      const fresh = page.getElementById(id);
      if (!fresh || fresh.innerHTML === before) continue;
      shown.set(id, fresh.innerHTML);
      const part = document.getElementById(id);
      const { scrollTop = 0, scrollLeft = 0 } = part.querySelector(".sheet") ?? {};
      part.replaceChildren(...fresh.childNodes);
      part.querySelector(".sheet")?.scrollTo(scrollLeft, scrollTop);
    }
  } catch {
    // The server may be restarting.
  }
}

async function followWhileWaiting() {
  for (let pause = 400; document.querySelector("[data-waiting]"); pause = Math.min(pause * 1.4, 5000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    await refresh();
  }
}

function searchAsYouType(form) {
  let timer;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
      refresh();
    }, 200);
  });
}

// Code beside the feedback scrolls by itself, so that the feedback stays in view.
addEventListener("click", (event) => {
  const line = document.getElementById(event.target.closest("a.jump")?.hash.slice(1));
  if (!line) return;
  event.preventDefault();
  line.closest("details")?.setAttribute("open", "");
  document.querySelector(".line.chosen")?.classList.remove("chosen");
  line.classList.add("chosen");
  const pane = line.closest(".code");
  if (getComputedStyle(pane).position === "sticky") pane.scrollTo(0, line.offsetTop - pane.clientHeight / 4);
  else line.scrollIntoView({ block: "center" });
  line.closest("pre").focus({ preventScroll: true });
});

// A key does what the element with that aria-keyshortcuts does.
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input:not([type=checkbox]), select, textarea")) return;
  const target = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  if (event.repeat && target.form) return; // A key that is held down must not send form after form.
  if (target.matches("input[type=search], input:not([type]), textarea")) target.focus();
  else target.click();
});

document.querySelectorAll("form[data-as-you-type]").forEach(searchAsYouType);
followWhileWaiting();
