import { spawn } from "mstensor/worker";

const [choice, status, canvas] = ["select", "[role=status]", "canvas"].map((selector) =>
  document.querySelector(selector),
);

async function openCamera() {
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  video.srcObject = await navigator.mediaDevices.getUserMedia({ video: true });
  await video.play();
  return video;
}

async function run() {
  const files = { "filters.py": new URL("filters.py", import.meta.url) };
  const [worker, video] = await Promise.all([spawn({ files }), openCamera()]);
  const filters = (await worker.import("filters")).$with({ latest: true });

  async function show(result) {
    const image = await worker.toImageData(await result);
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext("2d").putImageData(image, 0, 0);
  }

  video.requestVideoFrameCallback(function onFrame() {
    video.requestVideoFrameCallback(onFrame);
    const frame = new VideoFrame(video);
    show(filters[choice.value](frame)).catch(report);
    frame.close();
  });
  status.textContent = "Live.";
}

function report(error) {
  // A newer frame has taken this one's place.
  if (error.name !== "AbortError") status.textContent = error.message;
}

run().catch((error) => (status.textContent = error.message));
