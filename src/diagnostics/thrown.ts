/** Such as `ENOENT`, or a database's SQLSTATE. */
export function errorCode(thrown: unknown): string | undefined {
  return thrown instanceof Error && "code" in thrown && typeof thrown.code === "string" ? thrown.code : undefined;
}

/** A failed connection can have a code and no message. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message || (errorCode(thrown) ?? thrown.name) : String(thrown);
}
