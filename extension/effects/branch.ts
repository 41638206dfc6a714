// Reads the session's entries, with the filters and projection that Rust passes.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { core } from "../generated/protocol.ts";
import type { RuntimeClient } from "../runtime/client.ts";
import type { HandlersFor } from "../runtime/effect-dispatcher.ts";

type JsonObject = Record<string, unknown>;

/** The fields that filters and projections read. Each is present only on some types of entry. */
interface EntryFields {
  type: string;
  customType?: string;
  details?: unknown;
  data?: { details?: unknown };
  message?: { role?: string; toolName?: string; details?: unknown };
}

export function createBranchHandlers(client: RuntimeClient): HandlersFor<"ReadBranch" | "ReadEntries"> {
  /** The rest of the latest traversal, newest first, so that reading a branch in pages traverses it once. */
  let remaining: SessionEntry[] = [];
  /** The entry that precedes `remaining`, and the leaf at the time of the traversal. */
  let cursor: { afterId: string; leafId: string | null } | undefined;

  /** Fills `remaining` with the entries after `afterId`. Returns true if that is the whole branch. */
  function seekAfter(afterId: string | null): boolean {
    const { sessionManager } = client.ctx;
    if (cursor?.afterId === afterId && cursor.leafId === sessionManager.getLeafId()) return false;
    remaining = [];
    let entry = sessionManager.getLeafEntry();
    while (entry && entry.id !== afterId) {
      remaining.push(entry);
      entry = entry.parentId ? sessionManager.getEntry(entry.parentId) : undefined;
    }
    return entry === undefined;
  }

  return {
    ReadBranch({ after, limit, filters, projection }) {
      const isFromStart = seekAfter(after);
      const leafId = client.ctx.sessionManager.getLeafId();
      const entries: unknown[] = [];
      cursor = undefined;
      while (entries.length < (limit ?? Number.POSITIVE_INFINITY)) {
        const entry = remaining.pop();
        if (!entry) break;
        cursor = { afterId: entry.id, leafId };
        const isSelected =
          filters.length === 0 || filters.some((filter) => matchesFilter(entry as EntryFields, filter));
        if (isSelected) entries.push(projectEntry(entry as EntryFields, projection));
      }
      return { isFromStart, entries };
    },
    ReadEntries: ({ ids, projection }) =>
      ids.map((id) => {
        const entry = client.ctx.sessionManager.getEntry(id);
        return (entry ? projectEntry(entry as EntryFields, projection) : null) as core.JsonValue;
      }),
  };
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null;
}

function matchesFilter(entry: EntryFields, filter: core.EntryFilter): boolean {
  if (filter.entryType !== null && entry.type !== filter.entryType) return false;
  if (filter.customType !== null && entry.customType !== filter.customType) return false;
  if (filter.role !== null && entry.message?.role !== filter.role) return false;
  if (filter.toolName !== null && entry.message?.toolName !== filter.toolName) return false;
  if (filter.detailsKey === null) return true;
  const details = entry.message?.details ?? entry.data?.details ?? entry.details;
  return isObject(details) && details[filter.detailsKey] !== undefined;
}

function projectEntry(entry: EntryFields, { detailsKeys, omittedPaths }: core.Projection): unknown {
  let projected: unknown = detailsKeys ? selectDetails(entry, detailsKeys) : entry;
  for (const path of omittedPaths) projected = omitPath(projected, path.split("."));
  return projected;
}

function selectDetails(entry: EntryFields, keys: string[]): EntryFields {
  const { message, data, details } = entry;
  if (message) return { ...entry, message: { ...message, details: pickKeys(message.details, keys) } };
  if (entry.type === "custom") return { ...entry, data: { details: pickKeys(data?.details, keys) } };
  return details === undefined ? entry : { ...entry, details: pickKeys(details, keys) };
}

function pickKeys(source: unknown, keys: string[]): JsonObject {
  const picked: JsonObject = {};
  for (const key of keys) if (isObject(source) && source[key] !== undefined) picked[key] = source[key];
  return picked;
}

/** Returns `value` without the field at the path. It copies, because Pi's entries must not be mutated. */
function omitPath(value: unknown, path: string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => omitPath(item, path));
  const key = path[0] ?? "";
  if (!isObject(value) || !(key in value)) return value;
  const { [key]: child, ...siblings } = value;
  return path.length === 1 ? siblings : { ...siblings, [key]: omitPath(child, path.slice(1)) };
}
