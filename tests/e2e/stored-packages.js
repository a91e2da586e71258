/** Waits until a background worker has added bytecode to the stored packages. */
export async function packagesCompiled() {
  const cache = await caches.open("mstensor-packages");
  for (let round = 0; round < 600; round++) {
    const notes = (await cache.matchAll()).map((each) => each.headers.get("x-note"));
    if (notes.join().includes("isCompiled")) return;
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  throw new Error("no compiled packages were stored");
}
