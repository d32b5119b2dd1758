import { getTableColumns, is } from "drizzle-orm";
import { PgTable } from "drizzle-orm/pg-core";
import * as access from "./schema/access";
import * as finance from "./schema/finance";
import * as findings from "./schema/findings";
import * as history from "./schema/history";
import * as incidents from "./schema/incidents";
import * as limits from "./schema/limits";
import * as log from "./schema/log";
import * as notifications from "./schema/notifications";
import * as proof from "./schema/proof";
import * as read from "./schema/read";
import * as search from "./schema/search";
import * as settings from "./schema/settings";
import * as slack from "./schema/slack";
import * as unread from "./schema/unread";

const SCHEMAS: object[] = [
  access,
  finance,
  findings,
  history,
  incidents,
  limits,
  log,
  notifications,
  proof,
  read,
  search,
  settings,
  slack,
  unread,
];

/** The tables whose rows belong to a workspace. A query on one that is missing here is refused. */
export const WORKSPACE_TABLES: PgTable[] = SCHEMAS.flatMap((schema) => Object.values(schema)).filter(
  (table) => is(table, PgTable) && "workspaceId" in getTableColumns(table),
);
