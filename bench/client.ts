import { Pool } from "undici";

/** A light HTTP client, since the load shares its cores with what it measures. */
export class Client {
  private readonly pool: Pool;

  constructor(
    origin: string,
    private readonly headers: Record<string, string>,
  ) {
    this.pool = new Pool(origin, { connections: 64 });
  }

  async send(path: string, body?: string | Uint8Array): Promise<{ status: number; text: string }> {
    const type =
      body instanceof Uint8Array && path.endsWith("/v1/traces") ? "application/x-protobuf" : "application/json";
    const method = body === undefined ? "GET" : "POST";
    const response = await this.pool.request({
      path,
      method,
      body,
      headers: { ...this.headers, "content-type": type },
    });
    return { status: response.statusCode, text: await response.body.text() };
  }

  /** A figure for requests that failed would mean nothing, so any refusal ends the run. */
  async text(path: string, body?: string | Uint8Array): Promise<string> {
    const { status, text } = await this.send(path, body);
    if (status !== 200) throw new Error(`${path} answered ${status}: ${text.slice(0, 300)}`);
    return text;
  }

  async json<T>(path: string, body?: object): Promise<T> {
    return JSON.parse(await this.text(path, body && JSON.stringify(body))) as T;
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}
