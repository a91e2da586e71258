// An app's worker from its start to its end, and the built modules that are in it.
import { downloadBytes } from "../assets/download.js";
import { type Asset, isOptional, locate, type RuntimeFile } from "../assets/locate.js";
import type { Parts } from "../assets/parts.js";
import { disposeWith } from "../disposal.js";
import { ProgressSum } from "../runtime/progress.js";
import { spawnFrom } from "../runtime/spawn.js";
import type { WorkerRuntime } from "../runtime/types.js";
import type { Session } from "../wire/session.js";
import type { SetupTarget } from "../worker/protocol.js";
import type { Description } from "./description.js";
import type { AppOptions } from "./options.js";

/** A module's files, in the order of its description's `images`. */
interface Contents {
  description: Description;
  images: Uint8Array[];
}

/** One Python: a worker of the pool, until it restarts. */
interface Python {
  session: Session;
  target: SetupTarget;
  has: Map<object, Description>;
  updated: Promise<void>;
}

export class RunningApp {
  /** It is set once the runtime has been terminated, or has failed to start. */
  hasEnded = false;
  readonly runtime: Promise<WorkerRuntime>;
  readonly #assets: AppOptions["assets"];
  readonly #progress: ProgressSum | undefined;
  readonly #stop = new AbortController();
  readonly #supply: Promise<Parts>;
  readonly #images = new Map<string, Promise<Uint8Array>>();
  /** By the module that they are the latest version of. */
  readonly #contents = new Map<object, Contents>();
  readonly #pythons = new Set<Python>();

  /** Its files come while Python starts, so it is given the `first` module at once. */
  constructor(key: object, first: Description, options: AppOptions) {
    this.#assets = options.assets;
    this.#progress = options.onProgress && new ProgressSum(options.onProgress);
    const onProgress = this.#progress?.add();
    let supplied: (supply: Parts) => void;
    this.#supply = new Promise((resolve) => (supplied = resolve));
    const fetched = this.#fetch(key, first);
    fetched.catch(() => {});
    const starting = spawnFrom(first.runtime, { ...options, onProgress }, async (supply) => {
      supplied(supply);
      await fetched;
      return (session, target) => {
        const python = { session, target, has: new Map(), updated: Promise.resolve() };
        this.#pythons.add(python);
        return this.#update(python);
      };
    });
    this.runtime = starting.then(
      (runtime) => this.#watched(runtime),
      (error) => {
        this.#end();
        throw error;
      },
    );
  }

  /** The modules that it has, but for one. */
  othersThan(key: object): Description[] {
    return [...this.#contents].flatMap(([each, { description }]) =>
      each === key ? [] : description,
    );
  }

  /** Puts a module's files in every Python, in place of those of its last version. */
  async add(key: object, description: Description, check: () => void): Promise<WorkerRuntime> {
    const runtime = await this.runtime;
    const before = this.#contents.get(key)?.description;
    if (before === description) return runtime;
    await this.#fetch(key, description, check);
    const versions = Object.entries(before?.packages ?? {});
    // Python cannot let go of a package that it has imported.
    if (versions.some(([name, version]) => description.packages[name] !== version)) {
      await runtime.cancel();
    }
    // One that has ended has a successor, which takes all modules as it starts.
    const update = (python: Python) =>
      this.#update(python).catch(() => this.#pythons.delete(python));
    await Promise.all([...this.#pythons].map(update));
    return runtime;
  }

  async #fetch(key: object, description: Description, check?: () => void): Promise<void> {
    const { runtime, packs } = description;
    const optional = Object.entries(runtime).filter(([name]) => isOptional(name));
    const [supply, assets, extras] = await Promise.all([
      this.#supply,
      locate(Object.fromEntries(description.images.entries()), this.#assets),
      locate(Object.fromEntries(optional), this.#assets),
    ]);
    Object.assign(supply.files, extras);
    // Bundlers minify a script, so its size is not known.
    const sized = optional.filter(([, { path }]) => !path.endsWith(".js")).map(([name]) => name);
    const parts = [...packs, ...(sized as RuntimeFile[])]
      .filter((name) => !supply.has(name))
      .map((name) => supply.get(name, this.#counter(supply.files[name])));
    const images = Promise.all(Object.values(assets).map((asset) => this.#image(asset)));
    await Promise.all([images, ...parts]);
    const contents = { description, images: await images };
    check?.();
    this.#contents.set(key, contents);
    for (const { path } of description.images) this.#images.delete(path);
  }

  #image(asset: Asset): Promise<Uint8Array> {
    for (const { description, images } of this.#contents.values()) {
      const held = images[description.images.findIndex(({ path }) => path === asset.path)];
      if (held) return Promise.resolve(held);
    }
    let image = this.#images.get(asset.path);
    if (!image) {
      image = downloadBytes(asset, { signal: this.#stop.signal, onBytes: this.#counter(asset) });
      image.catch(() => this.#images.delete(asset.path));
      this.#images.set(asset.path, image);
    }
    return image;
  }

  #counter({ size }: Asset) {
    const report = this.#progress?.add(size);
    return report && ((loaded: number) => report({ loaded, total: size }));
  }

  #update(python: Python): Promise<void> {
    python.updated = python.updated.then(async () => {
      for (const [key, contents] of this.#contents) {
        if (python.has.get(key) !== contents.description) await this.#put(python, key, contents);
      }
    });
    return python.updated;
  }

  async #put({ session, target, has }: Python, key: object, { description, images }: Contents) {
    const call = async (name: string, ...args: unknown[]) =>
      session.read(await target.call(session.request(null, `bridge.app.${name}`, args)));
    const present = new Set(
      [...has.values()].flatMap(({ images }) => images.map(({ path }) => path)),
    );
    const before = has.get(key);
    if (before) {
      const kept = new Set(
        [...this.#contents.values()].flatMap((each) => pathsOf(each.description)),
      );
      await call(
        "forget",
        pathsOf(before),
        pathsOf(before).filter((path) => !kept.has(path)),
      );
    }
    for (const [index, { path }] of description.images.entries()) {
      if (!present.has(path)) await target.restoreImage(images[index] as Uint8Array);
    }
    const { files } = await this.#supply;
    await target.addFiles(files);
    const workingFolder = has.size ? null : description.workingFolder;
    await call("enter", description.folders, workingFolder, "engine" in files);
    has.set(key, description);
  }

  /** The app's next call starts another. */
  #watched(runtime: WorkerRuntime): WorkerRuntime {
    const terminate = () => {
      this.#end();
      runtime.terminate();
    };
    return disposeWith({ ...runtime, terminate, dispose: terminate }, terminate);
  }

  #end(): void {
    this.hasEnded = true;
    this.#stop.abort();
    this.#contents.clear();
    this.#pythons.clear();
  }
}

function pathsOf({ modules, data }: Description): string[] {
  return [...Object.values(modules).map(([path]) => path), ...data];
}
