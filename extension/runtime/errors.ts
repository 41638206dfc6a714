// Helpers for thrown values, which may have any type.

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns Node's error code, such as `ENOENT`, or null if `error` has none. */
export function getErrorCode(error: unknown): string | null {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : null;
}

/** Runs `action` and discards its error. For cases where none can be reported, such as a session that Pi has replaced. */
export function ignoreErrors(action: () => void): void {
  try {
    action();
  } catch {}
}
