import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Page } from "@playwright/test";
import { encode } from "next-auth/jwt";
import { aliasOf } from "@/lib/domain/envelope";
import { ROLES } from "@/lib/domain/permissions";
import { QUESTION_IDS } from "@/lib/domain/questions";
import { addDays, dayOf } from "@/lib/domain/trend";
import { links } from "@/lib/links";
import { addUser } from "@/lib/server/features/access/members";
import { sessionCookieName, startSession } from "@/lib/server/features/access/sessions";
import { operator } from "@/lib/server/platform/caller";
import { keyring } from "@/lib/server/platform/keyring";
import { keysOf } from "@/lib/server/platform/keys";
import { inWorkspace } from "@/lib/workspace-path";
import { findBrowser } from "@/scripts/browser";
import { Client } from "./client";
import { REFUND, refundInput } from "./gate";
import { incidentPages } from "./incidents";
import { percentile, report, secondsFor, timings } from "./measure";
import type { Random } from "./random";
import type { Rig, Tenant } from "./rig";
import { type Landmark, shopEvents, take } from "./shop";

/** The page's own words. Sums that take long follow them, and come with the end of the server's answer. */
const CONTENT = "main h1";

/** In the page, so that the time holds none of the driver's own work. A frame's callbacks run just before its paint. */
const WATCH_FOR_CONTENT = `window.shown = new Promise(function look(resolve) {
  const isThere = () => document.querySelector("${CONTENT}")?.checkVisibility();
  requestAnimationFrame(() => (isThere() ? setTimeout(() => resolve(performance.now())) : look(resolve)));
})`;

/** A new window's processes take this long to start, and share the cores with the server. */
const WINDOW_START_MS = 500;

class Visitor {
  constructor(
    private readonly rig: Rig,
    private readonly browser: Browser,
    private readonly workspace: string,
    readonly cookie: { name: string; value: string },
  ) {}

  /** Opens a page with an empty cache, and hands it to `then` once it has loaded. */
  async coldLoad(path: string, then?: (page: Page) => Promise<void>): Promise<{ ms: number; scriptKb: number }> {
    const context = await this.browser.newContext({ viewport: { width: 1440, height: 900 } });
    await context.addCookies([{ ...this.cookie, url: this.rig.url }]);
    const page = await context.newPage();
    await page.addInitScript(WATCH_FOR_CONTENT);
    await sleep(WINDOW_START_MS);
    const response = await page.goto(this.rig.url + inWorkspace(this.workspace, path));
    if (!response?.ok() || response.request().redirectedFrom()) throw new Error(`${path} did not open.`);
    const ms = await page.evaluate<number>(
      `window.shown.then((ms) => Math.max(ms, performance.getEntriesByName("first-contentful-paint")[0]?.startTime ?? 0))`,
    );
    // Charts are asked for later, by scripts, so the document does not name them.
    const scriptKb = await page.evaluate(
      (html) => {
        const loaded = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
        const scripts = loaded.filter(({ name }) => name.endsWith(".js") && html.includes(name.split("/").pop() ?? ""));
        return scripts.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0) / 1024;
      },
      await response.text(),
    );
    await then?.(page);
    await context.close();
    return { ms, scriptKb };
  }

  async medianLoad(path: string): Promise<{ ms: number; scriptKb: number }> {
    const loads = [];
    while (loads.length < 5) loads.push(await this.coldLoad(path));
    return {
      ms: percentile(
        loads.map(({ ms }) => ms),
        50,
      ),
      scriptKb: Math.max(...loads.map(({ scriptKb }) => scriptKb)),
    };
  }
}

async function visit(
  rig: Rig,
  { workspace }: Tenant,
  random: Random,
  work: (visitor: Visitor) => Promise<void>,
): Promise<void> {
  const { id } = await addUser(operator(workspace), { email: `${random.hex(8)}@example.com`, roles: [...ROLES] });
  const value = await encode({ token: { sub: await startSession(id) }, secret: keyring().session });
  const browser = await chromium.launch({ executablePath: findBrowser() });
  await work(new Visitor(rig, browser, workspace.name, { name: sessionCookieName(), value })).finally(() =>
    browser.close(),
  );
}

const aliasIn = ({ workspace }: Tenant, id: string): string => aliasOf(keysOf(workspace).id(id));

export async function measurePages(
  rig: Rig,
  tenant: Tenant,
  random: Random,
  landmarks: readonly Landmark[],
): Promise<void> {
  const { trace, conversation, order, customer } = random.pick(landmarks);
  const answers = ["/", "/agents", "/questions", ...QUESTION_IDS.map((id) => `/questions/${id}`)];
  const others = [
    "/actions",
    "/actions?state=unknown",
    "/actions?read=false&is=with_finding",
    "/actions?sort=-amount",
    "/actions?sort=customer",
    "/conversations",
    "/conversations?sort=-amount",
    "/findings",
    "/approvals",
    "/review",
    "/finance",
    "/tools",
    "/audit",
  ];
  const named = {
    "/?from=… (a year)": `/?from=${addDays(dayOf(Date.now()), -364)}`,
    "/agents/…": links.agent("billing"),
    "/traces/…": `/traces/${trace}`,
    "/conversations/…": `/conversations/${conversation}`,
    "/search": `/search?q=${order}`,
    "/customers/…": links.customer(aliasIn(tenant, customer)),
    "/targets/…": links.target(aliasIn(tenant, order)),
    ...(await incidentPages(tenant)),
  };
  return visit(rig, tenant, random, async (visitor) => {
    const server = new Client(rig.url, { cookie: `${visitor.cookie.name}=${visitor.cookie.value}` });
    const served = (path: string) => server.text(inWorkspace(tenant.workspace.name, path));
    let largest = 0;
    for (const [name, path] of [
      ...[...answers, ...others].map((path) => [path, path] as const),
      ...Object.entries(named),
    ]) {
      const answered = percentile(await timings(10, () => served(path), 3), 95);
      const { ms, scriptKb } = await visitor.medianLoad(path);
      largest = Math.max(largest, scriptKb);
      report(`\`${name}\` on screen from a cold load`, ms, "ms", { name: "the server's answer, p95", value: answered });
    }
    for (const list of ["actions", "conversations", "findings"]) {
      const summed = percentile(await timings(5, () => served(`/lists/${list}/summary?zone=Europe/Berlin`), 1), 95);
      report(`The chart and totals of all ${list}, which come after the page, p95`, summed, "ms");
    }
    report("JavaScript of the largest page, compressed, without its charts", largest, "KB");
    await server.close();
  });
}

/** The 95th percentile of the time between frames, while the longest scrollable thing on the page is scrolled. */
async function scrollFrames(page: Page): Promise<number> {
  const gaps = await page.evaluate(`(async () => {
    const room = (element) => element.scrollHeight - element.clientHeight;
    const scrolls = [...document.querySelectorAll("main *")].filter((one) => getComputedStyle(one).overflowY === "auto");
    const [longest] = [document.documentElement, ...scrolls].sort((a, b) => room(b) - room(a));
    const gaps = [];
    for (let last = await new Promise(requestAnimationFrame); gaps.length < 180; ) {
      longest.scrollTop += 60;
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
    return gaps;
  })()`);
  return percentile(gaps as number[], 95);
}

export async function measureLargePages(rig: Rig, random: Random, seed: number): Promise<void> {
  const tenant = await rig.tenant("large-pages");
  const events = shopEvents(seed, 100_000_000);
  for (let sent = 0; sent < 5000; sent += 500) {
    const batch = take(events, 500).map((event) => ({ ...event, trace_id: "long", conversation_id: "long" }));
    await tenant.api.json("/api/v1/events", { events: batch });
  }
  for (let sent = 0; sent < 100_000; sent += 500) {
    const batch = take(events, 500).map((event) => ({ ...event, customer_id: "hot" }));
    await tenant.api.json("/api/v1/events", { events: batch });
  }
  const requests = Array.from({ length: 2000 }, () => ({ ...REFUND, input: refundInput(random, 4800) }));
  await secondsFor(requests, 16, (request) => tenant.api.json("/api/v1/actions", request));

  await visit(rig, tenant, random, async (visitor) => {
    for (const [what, path] of Object.entries({
      "A trace of 5,000 events": "/traces/long",
      "An inbox of 2,000 requests": "/approvals",
      "A customer with 100,000 events": links.customer(aliasIn(tenant, "hot")),
    })) {
      report(`${what}, on screen`, (await visitor.medianLoad(path)).ms, "ms");
      await visitor.coldLoad(path, async (page) => {
        await page.waitForTimeout(1000);
        report("… between frames while it scrolls, p95", await scrollFrames(page), "ms");
      });
    }
  });
  await tenant.api.close();
}
