const PAGE = 50;
const form = document.getElementById("filters");
const list = document.getElementById("excerpts");
const more = document.getElementById("more");
const fields = ["kind", "type", "other", "search"];
const excerpts = [...list.children].map((element) => ({
  element,
  mistakes: [...element.querySelectorAll(".chip")].map((chip) => chip.dataset),
}));
let waiting = [];

// Search without regard to case, accents or underscores.
const plain = (text) =>
  text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("đ", "d").replaceAll("_", " ");

function matches(mistake, { kind, type, other, search }) {
  return (
    (!kind || mistake.kind === kind) &&
    (!type || mistake.gold === type || (!other && mistake.predicted === type)) &&
    (!other || mistake.predicted === other) &&
    (!search || plain(mistake.words).includes(plain(search.trim())))
  );
}

function showMore() {
  list.append(...waiting.splice(0, PAGE));
  more.hidden = !waiting.length;
}

function applyFilters() {
  const filters = Object.fromEntries(new FormData(form));
  waiting = excerpts
    .flatMap(({ element, mistakes }) => {
      const scores = mistakes.filter((m) => matches(m, filters)).map((m) => Number(m.score ?? 0));
      return scores.length ? [{ element, score: Math.max(...scores) }] : [];
    })
    .sort((a, b) => b.score - a.score)
    .map(({ element }) => element);
  form.elements.count.value = `${waiting.length.toLocaleString("en")} of ${excerpts.length.toLocaleString("en")}`;
  list.replaceChildren();
  showMore();
}

form.addEventListener("input", () => {
  applyFilters();
  if (list.getBoundingClientRect().top < 0) list.parentElement.scrollIntoView();
});
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-filters]");
  if (!link) return;
  const filters = JSON.parse(link.dataset.filters);
  for (const name of fields) form.elements[name].value = filters[name] ?? "";
  applyFilters();
});
applyFilters();
list.hidden = false;
