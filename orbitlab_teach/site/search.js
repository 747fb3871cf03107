// The search page. PAGES comes from search.py, and Stemmer and stopwords from Sphinx.

const SHORTEST_PREFIX = 4; // letters. "mom" should not find "moment", but "eccen" should find "eccentricity".
const [BEFORE, AFTER] = [10, 22]; // words in an excerpt, around the first that was searched for

const stemmer = new Stemmer();
const stems = new Map();
const commonWords = new Set(stopwords);

function wordsIn(text) {
  return Array.from(text.matchAll(/[\p{L}\p{N}]+/gu), ({ 0: found, index: start }) => {
    const word = found.toLowerCase();
    if (!stems.has(word)) stems.set(word, stemmer.stemWord(word));
    return { word, stem: stems.get(word), start, end: start + found.length };
  });
}

function matches(found, wanted) {
  return found?.stem === wanted.stem || (wanted.word.length >= SHORTEST_PREFIX && found?.word.startsWith(wanted.word));
}

// The words of every occurrence of the query as a phrase.
function phraseIn(words, query) {
  const startsAt = (k) => query.every((wanted, n) => matches(words[k + n], wanted));
  return words.flatMap((_, k) => (startsAt(k) ? words.slice(k, k + query.length) : []));
}

// The query's keywords in any order, if they are all there.
function scatteredIn(words, query) {
  const keywords = query.filter(({ word }) => !commonWords.has(word));
  if (!keywords.every((wanted) => words.some((found) => matches(found, wanted)))) return [];
  return words.filter((found) => keywords.some((wanted) => matches(found, wanted)));
}

// Best is a heading or a bold term that is the very phrase, then one that holds it, then prose, and then code.
function rank(passage, query) {
  const terms = passage.terms.map(wordsIn).filter((term) => phraseIn(term, query).length);
  if (terms.some((term) => term.length === query.length)) return 0;
  if (terms.length) return 1;
  return passage.isCode ? 3 : 2;
}

// The best passage of each section, best first.
function search(query) {
  const results = [];
  for (const page of PAGES) {
    for (const passage of page.passages) {
      const words = wordsIn(passage.text);
      const phrase = phraseIn(words, query);
      const hits = phrase.length ? phrase : scatteredIn(words, query);
      if (hits.length) results.push({ ...passage, page, words, hits, isScattered: !phrase.length, rank: rank(passage, query) });
    }
  }
  results.sort((a, b) => a.isScattered - b.isScattered || a.rank - b.rank || a.maySpoil - b.maySpoil);
  const bySection = new Map();
  for (const result of results) {
    const section = `${result.page.file} ${result.section}`;
    if (!bySection.has(section)) bySection.set(section, result);
  }
  return bySection.values();
}

function excerpt({ text, words, hits }) {
  const first = words.indexOf(hits[0]);
  // It is cut only at spaces, so that no number loses digits.
  const start = first > BEFORE ? text.lastIndexOf(" ", words[first - BEFORE].start) + 1 : 0;
  const end = `${text} `.indexOf(" ", words[first + AFTER]?.end ?? text.length);
  const parts = [start > 0 ? "… " : ""];
  let at = start;
  for (const hit of hits) {
    if (hit.start < at || hit.end > end) continue;
    const mark = document.createElement("mark");
    mark.textContent = text.slice(hit.start, hit.end);
    parts.push(text.slice(at, hit.start), mark);
    at = hit.end;
  }
  return [...parts, text.slice(at, end), end < text.length ? " …" : ""];
}

function show(result) {
  const item = document.getElementById("result").content.cloneNode(true);
  const [link, fold, paragraph] = item.querySelectorAll("a, details, p");
  const title = result.page.passages[0].text;
  link.href = `${result.page.file}#${result.id}`;
  link.textContent = result.section === title ? title : `${title} › ${result.section}`;
  paragraph.append(...excerpt(result));
  if (!result.maySpoil) fold.replaceWith(paragraph);
  document.getElementById(result.isScattered ? "apart" : "together").append(item);
}

const asked = new URLSearchParams(location.search).get("q") ?? "";
document.querySelector("form.search input").value = asked;
if (asked.trim()) {
  // In "what is escape speed", the phrase to find begins at the first keyword.
  const words = wordsIn(asked);
  const whole = [...search(words)];
  const keyword = words.findIndex(({ word }) => !commonWords.has(word));
  const results = keyword > 0 && whole.every((result) => result.isScattered) ? search(words.slice(keyword)) : whole;
  for (const result of results) show(result);
  document.querySelector("#search-results h2").hidden = !document.querySelector("#apart li");
  document.getElementById("nothing").hidden = Boolean(document.querySelector("#search-results li"));
}
