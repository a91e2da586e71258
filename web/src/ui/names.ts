// Long names, made short without making two of them alike.

// File systems allow 255 bytes.
const [MAX_STEM_LETTERS, MAX_STEM_BYTES] = [60, 220];

/** Keeps both ends, since a layer's names often differ only in the last words. */
export function clipped(name: string, limit: number): string {
  // A letter is not parted from its accents and vowel signs.
  const letters = name.match(/.\p{M}{0,4}/gsu) ?? [];
  if (letters.length <= limit) return name;
  const head = Math.floor(limit / 3);
  return [...letters.slice(0, head), "…", ...letters.slice(head + 1 - limit)].join("");
}

/** A file's name without its extension, of what any system allows. */
export function fileStem(name: string): string {
  const encoder = new TextEncoder();
  let limit = MAX_STEM_LETTERS;
  while (encoder.encode(clipped(name, limit)).length > MAX_STEM_BYTES) limit--;
  // The two joiners are part of the spelling of Persian and of Indic scripts.
  return clipped(name, limit).replace(/(?:(?!\u200c|\u200d)[^\p{L}\p{M}\p{N}\p{So}._-])+/gu, "_");
}

/** A message quotes names whole, and one can fill a phone's screen. */
export function withShortNames(message: string): string {
  return message.replace(/\S{81,}/g, (name) => clipped(name, 80));
}

/** For a place that shows `limit` letters and cuts off the rest: each name's text there. */
export function distinguished(names: Iterable<string>, limit: number): (name: string) => string {
  const texts = new Map<string, string>();
  const cut = groupedBy(new Set(names), (name) => name.slice(0, limit - 1));
  const clashing = cut.filter((alike) => alike.length > 1).flat();
  shorten(clashing, "", 0, Math.max(limit, 12), texts);
  return (name) => texts.get(name) ?? name;
}

/** Clips each name from `start` on. Those that are then alike lose what they start with. */
function shorten(
  names: string[],
  lead: string,
  start: number,
  limit: number,
  texts: Map<string, string>,
): void {
  const textOf = (name: string) => lead + clipped(name.slice(start), limit - lead.length);
  for (const alike of groupedBy(names, textOf)) {
    const first = alike[0] as string;
    if (alike.length === 1) {
      texts.set(first, textOf(first));
      continue;
    }
    let shared = start;
    while (alike.every((name) => name[shared] === first[shared])) shared++;
    // The first letters stay, as they may be a file's. The difference must fall in the head.
    const kept = Math.floor(limit / 6);
    shorten(
      alike,
      `${first.slice(0, kept)}…`,
      Math.max(shared - kept + 2, start + 1),
      limit,
      texts,
    );
  }
}

function groupedBy(names: Iterable<string>, keyOf: (name: string) => string): string[][] {
  const groups = new Map<string, string[]>();
  for (const name of names) {
    const key = keyOf(name);
    if (!groups.get(key)?.push(name)) groups.set(key, [name]);
  }
  return [...groups.values()];
}
