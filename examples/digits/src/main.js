import reader, { start } from "../digit_reader/__init__.py";

const [main, input, status, canvas, code] = [
  "main",
  "input",
  "[role=status]",
  "canvas",
  "code",
].map((selector) => document.querySelector(selector));
const starting = start({
  onProgress({ loaded, total }) {
    status.textContent = `Starting Python… ${Math.floor((100 * loaded) / total)}%`;
  },
});

async function draw(photo, digits) {
  const bitmap = await createImageBitmap(photo);
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  const context = canvas.getContext("2d");
  context.drawImage(bitmap, 0, 0);
  Object.assign(context, { strokeStyle: "crimson", lineWidth: bitmap.width / 300 });
  for (const { box } of digits) context.strokeRect(box.left, box.top, box.width, box.height);
  bitmap.close();
}

async function show(photo) {
  main.ariaBusy = input.disabled = true;
  try {
    const worker = await starting;
    const pixels = await worker.fromImage(photo, { format: "NHWC", dtype: "uint8" });
    const digits = await reader.read_digits(pixels);
    await draw(photo, digits);
    status.textContent = digits.map(({ digit }) => digit).join("") || "No digits found.";
    code.textContent = JSON.stringify(digits, null, 2);
  } catch (error) {
    status.textContent = error.message;
    code.textContent = "";
    canvas.height = 0;
  } finally {
    main.ariaBusy = input.disabled = false;
  }
}

await show(await (await fetch("sample.png")).blob());
input.onchange = () => input.files[0] && show(input.files[0]);
