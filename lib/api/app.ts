import { Hono } from "hono";
import { releaseBody } from "./body";
import { API_PREFIX, type Api, errorResponse, json, noSuchRoute } from "./http";
import { describeApi } from "./openapi";
import * as catalogue from "./routes/catalogue";
import * as events from "./routes/events";
import * as evidence from "./routes/evidence";
import * as findings from "./routes/findings";
import * as gate from "./routes/gate";
import * as incidents from "./routes/incidents";
import * as lookup from "./routes/lookup";
import * as otlp from "./routes/otlp";
import * as pauses from "./routes/pauses";
import * as reads from "./routes/reads";
import * as stripe from "./routes/stripe";

/** Everything that programs call. It is mounted ahead of Next, whose route handlers are fifty times slower. */
export function createApi(): Api {
  const api = Object.assign(new Hono(), { specs: [] }) as unknown as Api;
  api.use(async (context, next) => {
    try {
      await next();
    } finally {
      releaseBody(context.env.incoming);
    }
  });
  for (const { register } of [
    events,
    gate,
    pauses,
    reads,
    lookup,
    findings,
    incidents,
    catalogue,
    evidence,
    otlp,
    stripe,
  ])
    register(api);
  api.get(`${API_PREFIX}/openapi.json`, () => json(describeApi(api.specs)));
  api.notFound(() => errorResponse(noSuchRoute()));
  api.onError(errorResponse);
  return api;
}
