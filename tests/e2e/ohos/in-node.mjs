// Usage: node in-node.mjs MODEL INPUT_HEX, in a folder where "mstensor" is installed.
import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { pathToFileURL } from "node:url";
import ms from "mstensor/ohos";

const [path, input] = process.argv.slice(2);

async function run(loading) {
  const model = await loading;
  const inputs = model.getInputs();
  inputs[0].setData(Buffer.from(input, "hex"));
  const outputs = await model.predict(inputs);
  return outputs.map((each) => [
    each.shape,
    each.dtype,
    Buffer.from(each.getData()).toString("hex"),
  ]);
}

const codeOf = (loading) => loading.catch((error) => error.code);

const fd = openSync(path);
const next = () => {
  const bytes = Buffer.alloc(4);
  readSync(fd, bytes);
  return bytes.toString("latin1");
};
next();
const results = [
  await run(ms.loadModelFromFd(fd)),
  await run(new Promise((done) => ms.loadModelFromFd(fd, { target: ["cpu"] }, done))),
  await run(new Promise((done) => ms.loadModelFromFile(path, done))),
  await run(ms.loadModelFromFile(pathToFileURL(path))),
  await run(ms.loadModelFromBuffer(readFileSync(path))),
];
const identifier = next();
closeSync(fd);
const codes = {
  missing: await codeOf(ms.loadModelFromFile("absent.ms")),
  folder: await codeOf(ms.loadModelFromFile(".")),
  script: await codeOf(ms.loadModelFromFile(process.argv[1])),
  closedFd: await codeOf(ms.loadModelFromFd(2 ** 20)),
  zeroFd: await codeOf(ms.loadModelFromFd(0)),
  scriptFd: await codeOf(ms.loadModelFromFd(openSync(process.argv[1]))),
};
function thrownBy(loader, source) {
  try {
    loader(source, Boolean);
  } catch (error) {
    return error.code;
  }
}
const thrown = {
  missing: thrownBy(ms.loadModelFromFile, "absent.ms"),
  folder: thrownBy(ms.loadModelFromFile, "."),
  script: thrownBy(ms.loadModelFromFile, pathToFileURL(process.argv[1])),
  closedFd: thrownBy(ms.loadModelFromFd, 2 ** 20),
  zeroFd: thrownBy(ms.loadModelFromFd, 0),
  scriptFd: thrownBy(ms.loadModelFromFd, openSync(process.argv[1])),
};
console.log(JSON.stringify({ results, identifier, codes, thrown }));
