// Shows the neighbours of a typed word in each set of vectors. findings.lookup_table describes the data.
const { words, sets } = JSON.parse(document.getElementById("neighbours").textContent);
const places = new Map(words.map((word, place) => [word, place]));
for (const set of sets) {
  set.view = new DataView(Uint8Array.from(atob(set.data), (sign) => sign.charCodeAt(0)).buffer);
  set.starts = new Map();
  for (let at = 0; at < set.view.byteLength; at += 4 * set.width) {
    set.starts.set(set.view.getUint32(at, true) >>> 8, at);
  }
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function neighbours(set, typed) {
  const cell = element("td", "");
  const spellings = [typed, typed.toLowerCase()].flatMap((word) => [word, word.replace(/\s+/g, "_")]);
  const start = spellings.map((word) => set.starts.get(places.get(word))).find((at) => at !== undefined);
  if (start === undefined) {
    cell.append(element("small", `not among the ${set.starts.size.toLocaleString("en")} most frequent words`));
  }
  for (let rank = 1; start !== undefined && rank < set.width; rank++) {
    const packed = set.view.getUint32(start + 4 * rank, true);
    const cosine = ((packed & 255) / 100 - 1).toFixed(2);
    cell.append(element("bdi", words[packed >>> 8]), "\u00a0", element("small", cosine), " ");
  }
  return cell;
}

document.getElementById("word").addEventListener("input", (event) => {
  const typed = event.target.value.trim().normalize();
  const cells = typed ? [element("th", typed), ...sets.map((set) => neighbours(set, typed))] : [];
  document.getElementById("typed").replaceChildren(...cells);
});
