// A line of JSON and then bytes: the form of bundles, installed packages and stored translations.

export function joinHeader(header: unknown, parts: readonly Uint8Array[]): Uint8Array {
  const all = [new TextEncoder().encode(`${JSON.stringify(header)}\n`), ...parts];
  const joined = new Uint8Array(all.reduce((size, { length }) => size + length, 0));
  let offset = 0;
  for (const part of all) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

export function splitHeader<Header>(bytes: Uint8Array): [header: Header, rest: Uint8Array] {
  const end = bytes.indexOf(0x0a) + 1;
  return [JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), bytes.subarray(end)];
}
