// Makes a model's inputs, each with the JavaScript that makes it again.
import { inspector } from "./python.js";
import { blankScript, drawingScript, gathering, imageScript } from "./scripts.js";
import { type FedInput, type Feed, type Input, type ModelGroup, refOf } from "./types.js";

export const runNote = (inputs: readonly FedInput[]) =>
  `From a run on ${inputs.map(({ title }) => title).join(", ")}.`;

export async function feedAll(model: ModelGroup, feeds: readonly (Feed | undefined)[]) {
  const inputs: FedInput[] = [];
  for (const [position, feed] of feeds.entries()) {
    const { name, layout } = model.graph.inputs[position] as Input;
    if (!feed) throw new Error(`It is not clear what goes into the input ${name}: choose one.`);
    if (feed.from === "tensor" && layout && !feed.layout) {
      throw new Error(`${feed.item.key} could be NHWC or NCHW: choose its layout.`);
    }
    inputs.push(await fed(model, position, feed));
  }
  return inputs;
}

async function fed(model: ModelGroup, position: number, feed: Feed): Promise<FedInput> {
  const { id } = model.source;
  const py = await inspector.holding([model.source]);
  switch (feed.from) {
    case "zeros":
    case "random": {
      const input = await py.blank_input(id, position, feed.from === "random");
      const seed = feed.from === "random" ? position : undefined;
      const title = feed.from === "random" ? "random values" : "zeros";
      return { ...input, title, given: blankScript(input.spec.shape, seed, input.isWhole) };
    }
    case "tensor": {
      const given = gathering([feed.item], false);
      await inspector.holding([feed.item.source]);
      const input = await py.open_input(id, position, refOf(feed.item), feed.layout);
      return { ...input, title: feed.item.key, given };
    }
    default: {
      const { runtime } = await inspector.start();
      const isFile = feed.from === "image";
      const image = isFile ? (feed.source.image as Blob) : await (await fetch(feed.url)).blob();
      const { width, height } = await createImageBitmap(image);
      const options = await py.image_options(id, position, width, height, feed.choices);
      const input = await py.given_input(id, position, await runtime.fromImage(image, options));
      return isFile
        ? { ...input, title: feed.title, given: imageScript(feed.source, options) }
        : { ...input, title: "a drawing", given: drawingScript(feed.url, options) };
    }
  }
}
