// Sends forms without leaving the page, so that a refusal keeps what was typed and chosen.
// Every form also works without this.

function clearRefusal() {
  for (const said of document.querySelectorAll(".refusal")) said.remove();
  for (const field of document.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }
}

// Beside its field, or at the form's end if it has no such field.
function showProblem(form, name, problem) {
  const said = Object.assign(document.createElement("span"), { id: `refusal-${name}`, className: "refusal", textContent: problem });
  said.setAttribute("role", "alert");
  const field = name && form.querySelector(`.field [name="${CSS.escape(name)}"]`);
  if (!field) return form.append(said);
  field.closest(".on-demand")?.removeAttribute("hidden");
  field.closest(".field").append(said);
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-describedby", said.id);
}

function showRefusal(form, { problems, seen }) {
  clearRefusal();
  // What an earlier form did would now read as this one's success. Its own Undo may be what was refused.
  const notice = document.getElementById("notice");
  if (!notice?.contains(form)) notice?.remove();
  for (const [name, problem] of Object.entries(problems)) showProblem(form, name, problem);
  form.querySelector("[aria-invalid]")?.focus();
  form.querySelector(".refusal").scrollIntoView({ block: "center" });
  // They have now been told of the other change, so the same form may be sent again.
  if (seen && form.elements.seen) form.elements.seen.value = seen;
}

// False if a listener takes over what comes next.
function announce(form, what, detail) {
  return form.dispatchEvent(new CustomEvent(what, { detail, bubbles: true, cancelable: true }));
}

function send(form, button) {
  const request = new XMLHttpRequest(); // fetch cannot report an upload's progress.
  const bar = document.createElement("progress");
  const body = new FormData(form, button);
  const hasFile = form.enctype === "multipart/form-data";
  request.open("POST", form.getAttribute("action"));
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => total && (bar.value = loaded / total);
  request.onloadend = () => {
    if (request.response?.go) {
      if (announce(form, "accepted", request.response.go)) location.assign(request.response.go);
      return;
    }
    announce(form, "refused");
    bar.remove();
    form.removeAttribute("aria-busy");
    showRefusal(form, request.response?.problems ? request.response : { problems: { "": document.body.dataset.unreachable } });
  };
  clearRefusal();
  form.setAttribute("aria-busy", "true");
  announce(form, "sending");
  if (hasFile) {
    bar.setAttribute("aria-label", form.querySelector("button").textContent);
    form.append(bar);
  }
  request.send(hasFile ? body : new URLSearchParams(body));
}

addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  if (!button?.dataset.confirm || confirm(button.dataset.confirm)) send(form, button);
});

// The Back button may bring a page back as it was left, in the middle of sending.
addEventListener("pageshow", (event) => event.persisted && location.reload());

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
    if (files.length > 1) return showRefusal(form, { problems: { file: field.dataset.tooMany } });
    if (!files.length) return;
    field.files = files;
    checkSize();
    form.requestSubmit();
  });
}

// The link leaves the address bar and the history at once, and this tab keeps it until it is used.
function takeLink(field) {
  if (location.hash) sessionStorage.link = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  if (!sessionStorage.link) return;
  field.value = sessionStorage.link;
  field.form.querySelector("button").focus();
}

// The field stays text, which takes a pasted time or +3d. The calendar sets its day, and keeps its time of day.
function addCalendar(field) {
  const picker = Object.assign(document.createElement("input"), { type: "date", className: "calendar" });
  picker.setAttribute("aria-label", `Calendar: ${field.labels[0].textContent}`);
  picker.addEventListener("focus", () => (picker.value = field.value.match(/^\d{4}-\d\d-\d\d/)?.[0] ?? ""));
  picker.addEventListener("click", () => picker.showPicker());
  picker.addEventListener("change", () => {
    const time = field.value.match(/\d\d?:\d\d/)?.[0] ?? (field.name === "opens" ? "08:00" : "23:59");
    field.value = picker.value && `${picker.value} ${time}`;
  });
  const button = Object.assign(document.createElement("span"), { className: "calendar-button" });
  button.append(picker);
  field.labels[0].after(button);
}

document.querySelectorAll("form.drop").forEach(acceptDrops);
document.querySelectorAll("form input[data-time]").forEach(addCalendar);

const link = document.querySelector("input[name=link]");
if (link) {
  takeLink(link);
  addEventListener("hashchange", () => takeLink(link));
  link.form.addEventListener("accepted", () => sessionStorage.removeItem("link"));
}

const zone = document.querySelector("form input[name=timezone]");
if (zone && !zone.value) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
