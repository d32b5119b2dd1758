import { createHmac, randomBytes } from "node:crypto";
import type { ClientConfig, Json } from "./contract";
import type { Folder } from "./folder";
import { stripSecrets } from "./redact";
import type { Transport } from "./transport";

export interface ToolName {
  tool: string;
  operation?: string | undefined;
}

export type ToolConfig = ClientConfig["tools"][number];

const FRESH_MS = 30_000;
const SAVED = "tools.json";

/** The fields of a request that hold what people, models or tools wrote. The others are ids and codes. */
const FREE_FIELDS = [
  "input",
  "output",
  "error",
  "text",
  "fix",
  "reason",
  "request",
  "interpretation",
  "input_summary",
  "destination",
  "credential_id",
  "evidence_ref",
  "context_refs",
  "metadata",
];

/** What the catalogue says of each tool, and the stripping of secrets that follows from it. */
export class ToolRules {
  /** The agent that the key was made for, or null if none. Undefined until Deedbook has answered. */
  agentId: string | null | undefined;
  private tools: ToolConfig[] | undefined;
  // Until the workspace's key is known nothing is gated, so any key will do.
  private digestKey: string = randomBytes(32).toString("hex");
  private loadedAt = 0;
  private loading: Promise<void> | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly folder: Folder,
  ) {}

  /** Rejects if Deedbook has never answered this process. Later, stale rules serve while Deedbook is down. */
  async load(): Promise<void> {
    if (Date.now() - this.loadedAt < FRESH_MS) return;
    this.loading ??= this.fetch().finally(() => {
      this.loading = undefined;
    });
    return this.loading;
  }

  private async fetch(): Promise<void> {
    try {
      const { tools, digest_key, agent_id } = await this.transport.get<ClientConfig>("/client-config");
      // Kept so that a process which starts during an outage knows its reads and its secret fields.
      if (JSON.stringify(tools) !== JSON.stringify(this.tools)) await this.folder.write(SAVED, tools).catch(() => {});
      this.tools = tools;
      this.digestKey = digest_key;
      this.agentId = agent_id ?? null;
    } catch (error) {
      this.tools ??= await this.folder.read<ToolConfig[]>(SAVED).catch(() => undefined);
      if (this.loadedAt === 0) throw error;
    }
    this.loadedAt = Date.now();
  }

  get known(): boolean {
    return this.tools !== undefined;
  }

  of({ tool, operation }: Partial<ToolName>): ToolConfig | undefined {
    const entries = this.tools?.filter((entry) => entry.tool === tool);
    return entries?.find((entry) => entry.operation === operation) ?? entries?.find((entry) => !entry.operation);
  }

  /** A request's body as it may leave the process. */
  strip<Body extends Partial<ToolName>>(body: Body): Body {
    const fields = this.of(body)?.fields;
    const digest = (secret: string) => createHmac("sha256", this.digestKey).update(secret).digest("hex").slice(0, 32);
    const stripped: Record<string, unknown> = { ...body };
    for (const name of FREE_FIELDS) {
      if (stripped[name] !== undefined) stripped[name] = stripSecrets(stripped[name] as Json, name, fields, digest);
    }
    return stripped as Body;
  }
}
