// The open work, and which part of it is shown.
import { batch, computed, signal } from "@preact/signals";
import type { Report } from "./activity.js";
import { inspector, release } from "./python.js";
import { readingScript } from "./scripts.js";
import type { Graph, Group, Hints, Item, ModelGroup, Row, Source } from "./types.js";

export type Tool = "Python" | "Model" | "Compare" | "Save";

export const groups = signal<readonly Group[]>([]);
/** Of a group or an item. */
export const selectedId = signal("");
/** A new object for each request, so that asking for the shown tool scrolls to it too. */
export const toolRequest = signal<{ name: Tool; part?: string } | undefined>(undefined);
export const viewerRequest = signal<object | undefined>(undefined);
export const tool = computed(() => toolRequest.value?.name ?? "Python");

export const items = computed(() => groups.value.flatMap((group) => group.items));
export const models = computed(() =>
  groups.value.filter((each): each is ModelGroup => !!each.graph),
);
export const selectedItem = computed(() => itemById(selectedId.value));
export const selectedGroup = computed(() =>
  groupById(selectedItem.value?.groupId ?? selectedId.value),
);

export const itemById = (id: string) => items.value.find((item) => item.id === id);
export const groupById = (id: string) => groups.value.find((group) => group.id === id);

/** `part` selects what must be in sight. */
export function showTool(name: Tool, part?: string): void {
  toolRequest.value = { name, part };
}

/** On a narrow screen, this scrolls to it. */
export function showViewer(id = selectedId.value): void {
  selectedId.value = id;
  viewerRequest.value = {};
}

export interface Contents {
  source: Source;
  tensors: Row[];
  graph: Graph | null;
  omissions: string[];
}

let lastSourceId = 0;

/** Has Python read the bytes. If it refuses them, nothing has changed. */
export async function readSource(
  blob: Blob,
  filename: string,
  hints: Hints = {},
  report?: Report,
  stop?: AbortSignal,
): Promise<Contents> {
  const script = { steps: [], tensors: [] };
  const source: Source = { id: ++lastSourceId, filename, blob, hints, script };
  try {
    const py = await inspector.holding([source], report);
    const description = await py.describe_source(source.id);
    stop?.throwIfAborted();
    return { source, ...description };
  } catch (error) {
    release(source);
    throw error;
  }
}

export function addFile(contents: Contents): Group {
  const { source, graph, omissions } = contents;
  source.script = readingScript(source, contents.tensors);
  const id = `file-${source.id}`;
  const title = titleFor(id, source.filename);
  const group = { id, title, source, graph, omissions, items: asItems(contents, id, title) };
  groups.value = [group, ...groups.value];
  return group;
}

/** Adds a tool's tensors to its group. Each replaces the one of its name, and keeps its key. */
export function addResults(id: string, title: string, contents: Contents): Item[] {
  return setResults(id, title, contents, groupById(id)?.items);
}

/** Makes them the whole group, but for those `kept` whose names they do not have. */
export function setResults(
  id: string,
  wanted: string,
  contents: Contents,
  kept: readonly Item[] = [],
): Item[] {
  const title = titleFor(id, wanted);
  const added = asItems(contents, id, title);
  const byKey = new Map([...kept, ...added].map((item) => [item.key, item]));
  const group = { id, title, items: [...byKey.values()] };
  const selectedKey = selectedItem.value?.key;
  batch(() => {
    replaceGroups(
      groupById(id)
        ? groups.value.map((each) => (each.id === id ? group : each))
        : [group, ...groups.value],
    );
    selectedId.value = added.find((item) => item.key === selectedKey)?.id ?? selectedId.value;
    if (selectedKey && !selectedGroup.value) select(group);
  });
  return added;
}

export function closeGroup(id: string): void {
  const place = groups.value.findIndex((group) => group.id === id);
  if (place < 0) return;
  batch(() => {
    replaceGroups(groups.value.filter((group) => group.id !== id));
    if (!selectedGroup.value) select(groups.value[place] ?? groups.value.at(-1));
  });
}

/** A model is shown by its graph, and any other group by its first tensor. */
export function select(group: Group | undefined): void {
  selectedId.value = (group?.graph ? group : (group?.items[0] ?? group))?.id ?? "";
}

function replaceGroups(next: readonly Group[]): void {
  const kept = sourcesOf(next);
  for (const source of sourcesOf(groups.value)) if (!kept.has(source)) release(source);
  groups.value = next;
}

function sourcesOf(all: readonly Group[]): Set<Source> {
  return new Set(all.flatMap((group) => group.source ?? group.items.map((item) => item.source)));
}

function titleFor(id: string, wanted: string): string {
  const others = groups.value.filter((group) => group.id !== id);
  return unused(wanted, new Set(others.map((group) => group.title)));
}

function asItems({ source, tensors }: Contents, groupId: string, title: string) {
  // A key may hold its group's title, so it is passed on only while that stays the same.
  const earlier = groupById(groupId);
  const isSame = earlier?.title === title;
  const inherited = new Map(isSame ? earlier.items.map((item) => [item.name, item.key]) : []);
  const staying = items.value.filter((item) => isSame || item.groupId !== groupId);
  const taken = new Set(staying.map((item) => item.key));
  return tensors.map((row): Item => {
    const name = row.name || `#${row.index}`;
    const key = inherited.get(name) ?? unused(taken.has(name) ? `${title}/${name}` : name, taken);
    taken.add(key);
    return {
      ...row,
      shape: row.shape ?? [],
      id: `${source.id}-${row.index}`,
      key,
      source,
      groupId,
    };
  });
}

function unused(name: string, taken: ReadonlySet<string>): string {
  let candidate = name;
  for (let copies = 2; taken.has(candidate); copies++) candidate = `${name} (${copies})`;
  return candidate;
}
