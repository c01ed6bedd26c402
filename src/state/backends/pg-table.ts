import pg from "pg";
import type { Query } from "./pg-connection.js";
import type { Settings } from "./settings.js";

/** Keeps our own runs from creating the same table at once, which `IF NOT EXISTS` does not. */
const SETUP_LOCK = "hashtext('groundplan'), 0";

/** The table of states, laid out as the peers do. */
export class StateTable {
  /** Quoted for SQL. */
  readonly name: string;
  /** The advisory locks that Terraform and OpenTofu hold while a workspace has no row to lock. */
  readonly creationLocks: readonly number[];
  private readonly schema: string;
  private readonly index: string;
  private readonly creates: Readonly<Record<"schema" | "table" | "index", boolean>>;

  constructor(settings: Settings) {
    const table = settings.string("table_name", "PG_TABLE_NAME") ?? "states";
    const creates = (what: string): boolean =>
      !settings.flag(`skip_${what}_creation`, `PG_SKIP_${what.toUpperCase()}_CREATION`);
    this.schema = settings.string("schema_name", "PG_SCHEMA_NAME") ?? "terraform_remote_state";
    this.index = settings.string("index_name", "PG_INDEX_NAME") ?? "states_by_name";
    this.name = `${pg.escapeIdentifier(this.schema)}.${pg.escapeIdentifier(table)}`;
    this.creationLocks = [-1, -fnv1(`${this.schema}\0${table}`)];
    this.creates = { schema: creates("schema"), table: creates("table"), index: creates("index") };
  }

  /** False only for a table that is ours to create, so that reading needs no right to create one. */
  async mayExist(query: Query): Promise<boolean> {
    if (!this.creates.table) return true;
    return (await query("SELECT 1 WHERE to_regclass($1) IS NOT NULL", [this.name])).length > 0;
  }

  async ensure(query: Query): Promise<void> {
    if (await this.mayExist(query)) return;
    const hasSchema = (await query("SELECT 1 FROM pg_namespace WHERE nspname = $1", [this.schema])).length > 0;
    const statements = [
      `SELECT pg_advisory_xact_lock(${SETUP_LOCK})`,
      this.creates.schema && !hasSchema && `CREATE SCHEMA IF NOT EXISTS ${pg.escapeIdentifier(this.schema)}`,
      "CREATE SEQUENCE IF NOT EXISTS public.global_states_id_seq AS bigint",
      `CREATE TABLE IF NOT EXISTS ${this.name} (
        id bigint NOT NULL DEFAULT nextval('public.global_states_id_seq') PRIMARY KEY, name text UNIQUE, data text)`,
      this.creates.index &&
        `CREATE UNIQUE INDEX IF NOT EXISTS ${pg.escapeIdentifier(this.index)} ON ${this.name} (name)`,
    ];
    // Statements sent together are one transaction.
    await query(statements.filter(Boolean).join(";"));
  }
}

function fnv1(text: string): number {
  return Buffer.from(text).reduce((hash, byte) => (Math.imul(hash, 0x01000193) ^ byte) >>> 0, 0x811c9dc5);
}
