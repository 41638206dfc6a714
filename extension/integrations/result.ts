// Converts a hook's result to the convention of the other extensions' menus, which expect an exception on failure.

export function unwrapResult<Result extends { error: string | null }>(result: Result | undefined): Result {
  if (!result || result.error) throw new Error(result?.error ?? "pi-optimizer failed with an internal error");
  return result;
}
