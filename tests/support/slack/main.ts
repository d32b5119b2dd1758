import { startSlack } from "./server";

// Playwright runs this beside the server, which is pointed at it.
await startSlack(Number(process.argv[2]));
